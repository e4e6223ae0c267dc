/** The front door of the library: open an {@link dev.pgleap.Archive}, and restore or read it. */
package dev.pgleap;
