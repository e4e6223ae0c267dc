/**
 * Decompression, of an entry's data and of a file around a whole archive. Name a {@link
 * dev.pgleap.codec.Codec} and hand the stored bytes to {@link dev.pgleap.codec.Decoders}.
 */
package dev.pgleap.codec;
