/** The rewrites of {@code --adapt}: what the target's catalog shows to be needed beforehand. */
package dev.pgleap.plan.adapt;
