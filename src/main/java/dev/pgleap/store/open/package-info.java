/** Finds what a person named by a path, a URL or {@code s3://}. */
package dev.pgleap.store.open;
