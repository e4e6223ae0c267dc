package dev.pgleap.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.pgleap.Archive;
import dev.pgleap.api.Entry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * An archive that takes edits close to its framing, which is too few of its bytes for changes at
 * random places to hit often.
 *
 * @param text the archive, one char per byte
 * @param places where blocks start and the TOC records that, or where tar members have their name
 *     and size; and the end
 */
record EditableArchive(String text, List<Integer> places) {
  private static final int EDIT_BYTES = 4;

  static EditableArchive of(Path path) {
    try (Archive archive = Archive.open(path)) {
      String text = Files.readString(path, ISO_8859_1);
      List<Integer> places = new ArrayList<>(List.of(text.length()));
      for (int magic : occurrences(text, "ustar\0")) {
        places.addAll(List.of(magic - 257, magic - 257 + 128));
      }
      for (Entry entry : archive.entries().stream().filter(Entry::hasData).toList()) {
        String blockType = entry.type().equals("BLOBS") ? "\3" : "\1";
        for (int block : occurrences(text, blockType + '\0' + littleEndian(entry.id(), 4))) {
          places.add(block);
          places.addAll(occurrences(text, '\2' + littleEndian(block, 8)));
        }
      }
      return new EditableArchive(text, places);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Each edit is four bytes: a place, a distance from it, an operation and its operand. */
  byte[] edited(ByteBuffer edits) {
    StringBuilder bytes = new StringBuilder(text);
    while (edits.remaining() >= EDIT_BYTES && !bytes.isEmpty()) {
      int near = place(edits.get()) + edits.get() % 16;
      int at = Math.max(0, Math.min(near, bytes.length() - 1));
      int operation = edits.get() & 7;
      int operand = edits.get() & 0xff;
      int other = Math.min(place((byte) operand), bytes.length());
      switch (operation) {
        case 0 -> bytes.insert(at, (char) operand);
        case 1 -> bytes.delete(at, Math.max(at + 1, other));
        case 2 -> bytes.insert(at, text, Math.min(at, other) % text.length(), text.length());
        case 3, 4 -> bytes.setCharAt(at, (char) (bytes.charAt(at) ^ (1 << (operand & 7))));
        default -> bytes.setCharAt(at, (char) operand);
      }
      bytes.setLength(Math.min(bytes.length(), 2 * text.length()));
    }
    return bytes.toString().getBytes(ISO_8859_1);
  }

  private int place(byte choice) {
    return places.get((choice & 0xff) % places.size());
  }

  private static List<Integer> occurrences(String text, String wanted) {
    List<Integer> found = new ArrayList<>();
    for (int at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
      found.add(at);
    }
    return found;
  }

  private static String littleEndian(long value, int size) {
    byte[] bytes = new byte[Long.BYTES];
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putLong(value);
    return new String(bytes, 0, size, ISO_8859_1);
  }
}
