/** What a plan knows of its target database, and the queries that find it out. */
package dev.pgleap.plan.target;
