/**
 * One file on an HTTP server, read by ranges, with retries. Start at {@link
 * dev.pgleap.store.http.HttpSource}.
 */
package dev.pgleap.store.http;
