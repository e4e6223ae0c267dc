package dev.pgleap.store;

import dev.pgleap.api.PgleapException;
import dev.pgleap.api.SeekableSource;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.SideFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The folder around a file that a program supplies. It cannot be listed. */
public record Siblings(SeekableSource file) implements Store {
  private static final int LARGEST_SIDE_FILE = 64 << 20;

  /** Closing the result closes the file. */
  public ByteSource openFile() {
    return new Bytes(file);
  }

  @Override
  public String name() {
    int slash = file.name().lastIndexOf('/');
    return slash < 0 ? file.name() : file.name().substring(0, slash);
  }

  @Override
  public String nameOf(String sibling) {
    return name() + '/' + sibling;
  }

  @Override
  public long size(String sibling) throws IOException {
    try (SeekableSource found = file.sibling(sibling).orElse(null)) {
      return found == null ? MISSING : found.size();
    }
  }

  @Override
  public ByteSource open(String sibling) throws IOException {
    return new Bytes(
        file.sibling(sibling)
            .orElseThrow(() -> new PgleapException(nameOf(sibling) + " has disappeared", null)));
  }

  @Override
  public Stream<String> list() {
    return Stream.empty();
  }

  private record Bytes(SeekableSource source) implements ByteSource {
    @Override
    public String name() {
      return source.name();
    }

    @Override
    public long size() {
      return source.size();
    }

    @Override
    public int read(long position, ByteBuffer into) throws IOException {
      return source.read(position, into);
    }

    @Override
    public @Nullable SideFile beside(String suffix) throws IOException {
      String own = name().substring(name().lastIndexOf('/') + 1);
      try (SeekableSource other = source.sibling(own + suffix).orElse(null)) {
        if (other == null || other.size() > LARGEST_SIDE_FILE) {
          return null;
        }
        ByteBuffer all = ByteBuffer.allocate((int) other.size());
        while (all.hasRemaining() && other.read(all.position(), all) > 0) {
          // Each read moves the buffer on.
        }
        return new SideFile(
            other.name(), () -> new ByteArrayInputStream(all.array(), 0, all.position()));
      }
    }

    @Override
    public void close() throws IOException {
      source.close();
    }
  }
}
