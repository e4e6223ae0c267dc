/**
 * Says where to connect and as whom, and opens no socket. {@code ConnectionSettings} merges libpq's
 * sources: the connection string, the options, the service file and the environment.
 */
package dev.pgleap.db.settings;
