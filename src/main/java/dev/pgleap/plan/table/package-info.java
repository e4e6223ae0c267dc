/**
 * The steps that restore a table whole, in its own place or under a new name. Start at {@link
 * dev.pgleap.plan.table.WholeTables}.
 */
package dev.pgleap.plan.table;
