/**
 * The result of planning: a {@link dev.pgleap.plan.step.Plan} of typed steps, and the settings
 * under which they run.
 */
package dev.pgleap.plan.step;
