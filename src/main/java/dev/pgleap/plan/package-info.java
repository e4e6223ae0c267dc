/**
 * From entries, options and facts about the target to a plan, with no I/O. {@link
 * dev.pgleap.plan.Planner} selects steps and then applies each rewrite in order.
 */
package dev.pgleap.plan;
