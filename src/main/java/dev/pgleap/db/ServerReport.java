package dev.pgleap.db;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.Snippets;
import dev.pgleap.sql.Encoding;
import java.util.HashMap;
import java.util.Map;

/** An error or notice from the server: raw fields by their one-letter protocol codes. */
record ServerReport(Map<Character, String> fields, Encoding encoding) {
  static ServerReport of(BackendMessage message, Encoding encoding) {
    Map<Character, String> fields = new HashMap<>();
    for (String field = message.string(); !field.isEmpty(); field = message.string()) {
      fields.put(field.charAt(0), field.substring(1));
    }
    return new ServerReport(fields, encoding);
  }

  String sqlState() {
    return field('C');
  }

  boolean isFatal() {
    String severity = untranslatedSeverity();
    return severity.equals("FATAL") || severity.equals("PANIC");
  }

  /** What libpq shows at its default verbosity. Each line ends in a line feed. */
  String text(String sql) {
    StringBuilder text = new StringBuilder(field('S') + ":  " + field('M') + "\n");
    if (fields.containsKey('P')) {
      text.append(ErrorCaret.under(sql, Integer.parseInt(field('P')), encoding));
    } else if (fields.containsKey('p')) {
      text.append(
          ErrorCaret.under(fields.getOrDefault('q', ""), Integer.parseInt(field('p')), encoding));
    }
    appendField(text, "DETAIL", 'D');
    appendField(text, "HINT", 'H');
    appendField(text, "QUERY", 'q');
    if (isFatal() || untranslatedSeverity().equals("ERROR")) {
      appendField(text, "CONTEXT", 'W');
    }
    return text.toString();
  }

  /** Notices are detail, except those that pgleap's own SQL raises to say what it did. */
  void reportAsNotice(String sql, MessageListener messages) {
    if (!sqlState().equals(Snippets.NOTICE_FOR_USER)) {
      messages.report(Message.verbose(text(sql).strip()));
      return;
    }
    String hint = fields.containsKey('H') ? field('H') : null;
    Finding.Kind kind = hint == null ? Finding.Kind.ADAPTATION : Finding.Kind.WARNING;
    messages.found(
        new Finding(kind, Cause.NOT_PERMITTED.code(), field('M'), hint, null, null, null),
        hint == null ? Message.note(field('M')) : Message.warning(field('M'), hint));
  }

  /** Servers before 9.6 send the translated one alone. */
  private String untranslatedSeverity() {
    return field(fields.containsKey('V') ? 'V' : 'S');
  }

  private void appendField(StringBuilder text, String label, char code) {
    if (fields.containsKey(code)) {
      text.append(label).append(":  ").append(field(code)).append('\n');
    }
  }

  private String field(char code) {
    return encoding.display(fields.getOrDefault(code, ""));
  }
}
