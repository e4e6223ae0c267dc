/**
 * What an archive's entries mean: names, parts, parents and dependencies. Start at {@link
 * dev.pgleap.catalog.Catalog}, which is built once and only when asked for.
 */
package dev.pgleap.catalog;
