/**
 * Which entries the options want, by pg_restore's rules. Start at {@link
 * dev.pgleap.plan.select.Selection}.
 */
package dev.pgleap.plan.select;
