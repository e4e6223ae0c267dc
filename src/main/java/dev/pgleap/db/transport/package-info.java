/**
 * Carries bytes to and from a server, and knows nothing of sessions. {@code Transport} opens a TCP
 * or Unix socket, and {@code Tls} secures it with libpq's files and checks.
 */
package dev.pgleap.db.transport;
