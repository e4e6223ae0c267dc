package dev.pgleap.format.plain.entries;

import dev.pgleap.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the arguments that tell routines and operators from their namesakes. */
final class Signatures {
  /** The second words of the types that have several. */
  private static final List<String> TYPE_WORDS = List.of("precision", "varying", "with", "without");

  private record Argument(int from, int to) {}

  private Signatures() {}

  /** Takes the position of the opening parenthesis. */
  static @Nullable ObjectRef routine(
      String type, @Nullable String schema, String name, Tokens sql, int open) {
    if (!sql.is(open, "(")) {
      return null;
    }
    List<String> types = new ArrayList<>();
    StringBuilder declared = new StringBuilder("(");
    for (Argument argument : arguments(sql, open)) {
      int from = argument.from();
      int to = from;
      while (to < argument.to() && !sql.is(to, "default") && !sql.is(to, "=")) {
        to++;
      }
      String separator = sql.follows(from, "order", "by") ? " ORDER BY " : ", ";
      declared.append(from == open + 1 ? "" : separator).append(sql.text(from, to));
      if (!sql.is(from, "out")) {
        from += sql.is(from, "in") || sql.is(from, "inout") || sql.is(from, "variadic") ? 1 : 0;
        boolean named =
            from + 1 < to
                && sql.get(from + 1).isName()
                && !TYPE_WORDS.contains(sql.text(from + 1, from + 2));
        types.add(sql.text(named ? from + 1 : from, to));
      }
    }
    String tag = name + '(' + String.join(", ", types).strip() + ')';
    return new ObjectRef(type, schema, name, declared + ")", tag, null, sql.closing(open) + 1);
  }

  /** Takes the position of the name, which may be qualified. */
  static @Nullable ObjectRef operator(Tokens sql, int position, @Nullable String searchedSchema) {
    boolean qualified = sql.is(position + 1, ".");
    int start = qualified ? position + 2 : position;
    int open = start;
    while (open < sql.size() && !sql.is(open, "(")) {
      open++;
    }
    if (open == start || open == sql.size()) {
      return null;
    }
    String[] sides = {"NONE", "NONE"};
    List<Argument> arguments = arguments(sql, open);
    for (int index = 0; index < arguments.size(); index++) {
      int from = arguments.get(index).from();
      int to = arguments.get(index).to();
      if (sql.is(from, "leftarg", "=") || sql.is(from, "rightarg", "=")) {
        sides[sql.is(from, "leftarg") ? 0 : 1] = sql.text(from + 2, to);
      } else if (!sql.is(0, "create") && index < 2) {
        sides[index] = sql.text(from, to);
      }
    }
    String name = sql.text(start, open);
    String schema = qualified ? sql.get(position).value() : searchedSchema;
    String types = '(' + String.join(", ", sides) + ')';
    return new ObjectRef("OPERATOR", schema, name, types, name, null, sql.closing(open) + 1);
  }

  private static List<Argument> arguments(Tokens sql, int open) {
    List<Argument> arguments = new ArrayList<>();
    int close = sql.closing(open);
    int brackets = 0;
    for (int from = open + 1, at = from; at <= close; at++) {
      brackets += sql.is(at, "[") ? 1 : sql.is(at, "]") ? -1 : 0;
      boolean outermost = brackets == 0 && sql.get(at).depth() == sql.get(open).depth() + 1;
      boolean ordering = sql.is(at, "order", "by");
      if (at == close || (outermost && (sql.is(at, ",") || ordering))) {
        arguments.add(new Argument(from, at));
        from = at + (ordering ? 2 : 1);
      }
    }
    return arguments;
  }
}
