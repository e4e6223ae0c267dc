/**
 * Sessions on the target server, in PostgreSQL's own protocol. Start at {@link
 * dev.pgleap.db.Connectors} and {@link dev.pgleap.db.Session}. {@code LibpqConnector} picks a
 * server, {@code Login} and {@code Authentication} get in, and {@code Wire} carries the messages.
 */
package dev.pgleap.db;
