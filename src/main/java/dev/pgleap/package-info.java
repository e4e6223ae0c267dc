/** The library's entry point: open an {@link dev.pgleap.Archive}, then read or restore it. */
package dev.pgleap;
