/**
 * What all archive formats share. A format extends {@link dev.pgleap.format.Container} for the open
 * archive and {@link dev.pgleap.format.ReadSession} for one operation on it, and only finds stored
 * bytes. Decoding and the checks at the end of the data are added here, and input of no format is
 * explained.
 */
package dev.pgleap.format;
