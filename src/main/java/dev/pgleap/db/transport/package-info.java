/** The way to a server: TCP, Unix sockets, and TLS with libpq's files and checks. */
package dev.pgleap.db.transport;
