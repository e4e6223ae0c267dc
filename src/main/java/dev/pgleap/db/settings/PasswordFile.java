package dev.pgleap.db.settings;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A {@code .pgpass}: lines of {@code host:port:database:user:password}. A lone {@code *} matches
 * anything, and a backslash takes the next character as it is.
 */
record PasswordFile(Path file, List<String> lines) {
  private static final String FIELD = "((?:\\\\.|[^:])*+)";
  private static final Pattern LINE =
      Pattern.compile("(?s)(?!#)" + (FIELD + ':').repeat(4) + FIELD);

  /** A file that cannot be used counts as empty, with a warning unless it is simply absent. */
  static PasswordFile read(Path file, MessageListener messages) {
    try {
      if (!Files.exists(file)) {
        return new PasswordFile(file, List.of());
      }
      String name = "password file \"" + file + "\"";
      if (!Files.isRegularFile(file)) {
        throw new PgleapException(name + " is not a plain file", null);
      }
      if (SettingsFile.isShared(file, false)) {
        throw new PgleapException(
            name + " has group or world access, so it is ignored", "run chmod 600 on it");
      }
      return new PasswordFile(file, SettingsFile.lines(file, "password file"));
    } catch (IOException e) {
      String hint = e instanceof PgleapException known ? known.hint().orElse(null) : null;
      messages.report(Message.warning(String.valueOf(e.getMessage()), hint));
      return new PasswordFile(file, List.of());
    }
  }

  /** The first line that matches. */
  Optional<Password> find(List<String> hostNames, int port, String database, String user) {
    List<List<String>> wanted =
        List.of(hostNames, List.of(Integer.toString(port)), List.of(database), List.of(user));
    for (int at = 0; at < lines.size(); at++) {
      Matcher fields = LINE.matcher(lines.get(at).stripLeading());
      if (fields.lookingAt() && matches(fields, wanted)) {
        String place = "line " + (at + 1) + " of \"" + file + "\"";
        return Optional.of(new Password(unescape(fields.group(5)), place));
      }
    }
    return Optional.empty();
  }

  private static boolean matches(Matcher fields, List<List<String>> wanted) {
    for (int at = 0; at < wanted.size(); at++) {
      String field = fields.group(at + 1);
      if (!field.equals("*") && !wanted.get(at).contains(unescape(field))) {
        return false;
      }
    }
    return true;
  }

  private static String unescape(String field) {
    return field.replaceAll("\\\\(.)", "$1");
  }
}
