/**
 * Reads and restores PostgreSQL pg_dump archives. Start at {@link dev.pgleap.Archive}. The two
 * exported packages are the whole public interface.
 */
module dev.pgleap {
  exports dev.pgleap;
  exports dev.pgleap.api;

  requires transitive java.sql;
  requires transitive org.jspecify;
  requires com.fasterxml.jackson.core;
  requires com.github.luben.zstd_jni;
  requires com.sun.jna;
  requires java.naming;
  requires jdk.net;
  requires jdk.unsupported;
  requires org.apache.commons.codec;
  requires org.apache.commons.compress;
  requires org.apache.commons.io;
  requires org.postgresql.jdbc;
  requires org.tukaani.xz;

  // For logins: SCRAM, and the keys of client certificates.
  requires com.ongres.scram.client;
  requires org.bouncycastle.pkix;
  requires org.bouncycastle.provider;

  // For s3:// alone.
  requires static software.amazon.awssdk.auth;
  requires static software.amazon.awssdk.core;
  requires static software.amazon.awssdk.http;
  requires static software.amazon.awssdk.http.auth.aws;
  requires static software.amazon.awssdk.http.auth.spi;
  requires static software.amazon.awssdk.identity.spi;
  requires static software.amazon.awssdk.profiles;
  requires static software.amazon.awssdk.regions;
  requires static software.amazon.awssdk.utils;

  // The command line and the build need these; the library does not.
  requires static java.management; // bench starts JVMs like its own
  requires static info.picocli;
  requires static info.picocli.codegen;
  requires static org.checkerframework.checker.qual;

  // Parquet's jars share packages and so are no modules; they are read from the class path.

  opens dev.pgleap.cli to
      info.picocli;
  opens dev.pgleap.io to
      com.sun.jna;

  uses dev.pgleap.api.SkipStrategy;
}
