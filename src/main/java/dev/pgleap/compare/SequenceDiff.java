package dev.pgleap.compare;

import dev.pgleap.api.Comparison.Change;
import dev.pgleap.api.Comparison.Difference;
import dev.pgleap.api.Comparison.Value;
import dev.pgleap.catalog.TableNames;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the sequences whose values differ. */
final class SequenceDiff {
  private static final Pattern ARGUMENTS = Pattern.compile("(-?\\d+), (true|false)\\);?\\s*$");
  private static final String UNUSED = ", not yet used";

  private SequenceDiff() {}

  static List<Difference> find(List<Side> sides, List<List<TocEntry>> selected) throws IOException {
    Map<String, String> before = values(sides.get(0), selected.get(0));
    Map<String, String> after = values(sides.get(1), selected.get(1));
    Set<String> names = new TreeSet<>(before.keySet());
    names.addAll(after.keySet());
    List<Difference> found = new ArrayList<>();
    for (String name : names) {
      String was = before.get(name);
      String is = after.get(name);
      Change change = was == null ? Change.ADDED : is == null ? Change.REMOVED : Change.CHANGED;
      // A dump without a sequence's value restores it unused.
      boolean asNew =
          change != Change.CHANGED && String.valueOf(was == null ? is : was).endsWith(UNUSED);
      if (!Objects.equals(was, is) && !asNew) {
        found.add(
            new Difference(change, "SEQUENCE SET", name, List.of(new Value("value", was, is))));
      }
    }
    return found;
  }

  private static Map<String, String> values(Side side, List<TocEntry> selected) throws IOException {
    List<TocEntry> entries =
        selected.stream().filter(entry -> entry.kind() == EntryKind.SEQUENCE_SET).toList();
    Iterator<String> calls = side.sequenceValues(entries).iterator();
    Map<String, String> values = new HashMap<>();
    for (TocEntry entry : entries) {
      String call = calls.next();
      Matcher last = ARGUMENTS.matcher(call);
      values.put(
          TableNames.typeable(side.catalog().toc(), entry),
          last.find() ? last.group(1) + (last.group(2).equals("true") ? "" : UNUSED) : call);
    }
    return values;
  }
}
