/**
 * Compares an archive with another, or with a database. Start at {@link dev.pgleap.compare.Diff}. A
 * database describes itself as a table of contents, so that both sides are selected and matched in
 * one way. All text is raw, in an encoding that the two sides share.
 */
package dev.pgleap.compare;
