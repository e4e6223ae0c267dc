/** Which steps may run side by side: their dependencies, and the locks that they would take. */
package dev.pgleap.plan.schedule;
