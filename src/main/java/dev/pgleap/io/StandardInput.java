package dev.pgleap.io;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Standard input, read through the inherited descriptor: after {@code sudo -u postgres pgleap <
 * file}, the process may have no right to open the file again.
 */
record StandardInput(FileChannel channel, long start, long size) implements ByteSource {

  static ByteSource open() throws IOException {
    FileChannel channel = new FileInputStream(FileDescriptor.in).getChannel();
    if (!Files.isRegularFile(Path.of("/dev/stdin"))) {
      return new StandardInput(channel, 0, -1);
    }
    long start = channel.position();
    return new StandardInput(channel, start, Math.max(0, channel.size() - start));
  }

  @Override
  public String name() {
    return "standard input";
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    return size < 0 ? channel.read(into) : channel.read(into, start + position);
  }

  @Override
  public void close() {}
}
