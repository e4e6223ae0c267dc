package dev.pgleap.io;

import dev.pgleap.api.PgleapException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** One open file, pipe or URL, read through cursors. Thread-safe, but a pipe has one cursor. */
public final class Input implements Closeable {
  private final Engine engine;
  private final ByteSource source;
  private final Route usual;

  Input(Engine engine, ByteSource source) {
    this.engine = engine;
    this.source = source;
    usual = new CountedRoute(source, engine.counters(), false);
  }

  public Engine engine() {
    return engine;
  }

  public String name() {
    return source.name();
  }

  /** The length, or -1 for a pipe. */
  public long size() {
    return source.size();
  }

  public boolean forwardOnly() {
    return source.access() == ByteSource.Access.FORWARD;
  }

  /** The path, if this is a regular file that was opened by one. */
  public Optional<Path> path() {
    return source instanceof FileSource file ? Optional.of(file.path()) : Optional.empty();
  }

  public Cursor cursor(long position) {
    return new Cursor(this, usual, position);
  }

  public int combineLimit() {
    return engine.options().ioCombineLimit().orElse(128 << 10);
  }

  PgleapException shrank(long position) {
    return CountedRoute.shrank(source, position);
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
