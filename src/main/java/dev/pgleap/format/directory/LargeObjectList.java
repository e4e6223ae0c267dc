package dev.pgleap.format.directory;

import dev.pgleap.format.MemberNames;
import dev.pgleap.io.EntryData;
import dev.pgleap.io.RunsStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Reads a directory archive's list of large objects, a line of {@code OID FILE} for each. */
final class LargeObjectList implements Closeable {
  private static final int MAX_LINE = 1024;

  private final EntryData text;
  private final InputStream in;
  private final String subject;
  private long lines;

  record Line(long oid, String fileName) {}

  LargeObjectList(EntryData text, String subject) {
    this.text = text;
    this.in = new RunsStream(text);
    this.subject = subject;
  }

  /** Gives null after the last. */
  @Nullable Line next() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next; line.length() < MAX_LINE && (next = in.read()) >= 0 && next != '\n'; ) {
      line.append((char) next);
    }
    if (line.isEmpty() && in.available() == 0) {
      return null;
    }
    lines++;
    String[] words = line.toString().strip().split(" ", 2);
    long oid = MemberNames.oid(words[0]);
    if (oid == 0 || words.length < 2) {
      throw text.damaged("invalid line " + lines + " in large object TOC file, for " + subject);
    }
    return new Line(oid, words[1]);
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
