/** A restore's connections, and what it keeps track of on them: errors, outcomes and durability. */
package dev.pgleap.restore.session;
