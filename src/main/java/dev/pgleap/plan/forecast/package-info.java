/** Foresees what a target would refuse. Start at {@link dev.pgleap.plan.forecast.Forecast}. */
package dev.pgleap.plan.forecast;
