package dev.pgleap.plan.select;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.toc.Toc;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the lines of a {@code -L} file. */
final class ListFile {
  private static final Pattern LEADING_ID = Pattern.compile("\\h*\\+?0*(\\d{1,10})(?!\\d)");

  private ListFile() {}

  /** The listed dump IDs, in the file's order. */
  static Set<Integer> dumpIds(List<String> lines, Toc toc, MessageListener messages)
      throws PgleapException {
    Set<Integer> ids = new LinkedHashSet<>();
    for (String line : lines) {
      String beforeComment = line.split(";", 2)[0];
      if (beforeComment.isBlank()) {
        continue;
      }
      Matcher number = LEADING_ID.matcher(beforeComment);
      long id = number.lookingAt() ? Long.parseLong(number.group(1)) : 0;
      if (id < 1 || id > toc.highestDumpId() || !ids.add((int) id)) {
        messages.report(Message.warning("line ignored: " + beforeComment, null));
      } else if (toc.find((int) id) == null) {
        throw new PgleapException(
            "could not find entry for ID " + id, "make the list from this archive, with -l");
      }
    }
    return ids;
  }
}
