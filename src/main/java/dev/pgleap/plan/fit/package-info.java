/** The rewrites that fit a plan to its database by default, where one outcome is right. */
package dev.pgleap.plan.fit;
