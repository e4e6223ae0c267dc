/**
 * An archive's header and its table of contents (TOC), with one entry for each definition or piece
 * of data. Start at {@link dev.pgleap.toc.TocReader}.
 */
package dev.pgleap.toc;
