/**
 * Buckets of S3 and of stores like it. The AWS SDK supplies credentials, the region and signatures;
 * requests go through {@link dev.pgleap.store.http}. Start at {@link dev.pgleap.store.s3.S3Folder}.
 */
package dev.pgleap.store.s3;
