package dev.pgleap.format;

import dev.pgleap.io.EntryData;
import dev.pgleap.io.RunsStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;

/** Reads a directory archive's list of large objects, a line of {@code OID FILE} for each. */
final class ObjectList implements Closeable {
  private static final int MAX_LINE = 1024;

  private final EntryData text;
  private final InputStream in;
  private final String subject;
  private long lines;
  private long oid;
  private String fileName = "";

  ObjectList(EntryData text, String subject) {
    this.text = text;
    this.in = new RunsStream(text);
    this.subject = subject;
  }

  /** Moves to the next object; false after the last. */
  boolean next() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next; line.length() < MAX_LINE && (next = in.read()) >= 0 && next != '\n'; ) {
      line.append((char) next);
    }
    if (line.isEmpty() && in.available() == 0) {
      return false;
    }
    lines++;
    String[] words = line.toString().strip().split(" ", 2);
    oid = MemberNames.oid(words[0]);
    if (oid == 0 || words.length < 2) {
      throw text.damaged("invalid line " + lines + " in large object TOC file, for " + subject);
    }
    fileName = words[1];
    return true;
  }

  long oid() {
    return oid;
  }

  String fileName() {
    return fileName;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
