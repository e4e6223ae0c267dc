package dev.pgleap.restore.session;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.progress.Stop;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reports and counts the statements that the server refused, or stops the restore at one. */
public final class Errors {
  private static final Pattern MISSING_ROLE =
      Pattern.compile("ERROR:  role (\".*\") does not exist\n");
  private static final Pattern PASSWORD = Pattern.compile("(?i)(password\"?[ =]|://).*");
  private static final String FOREIGN_KEY_VIOLATION = "23503";

  private static final String MISSING_ROLE_CURE =
      "create the roles first, or add --create-roles; -O -x would also leave out every REVOKE";

  /** Deadlocks, full disks, shutdowns and I/O errors: a later attempt may well succeed. */
  private static final Set<String> PASSING_CLASSES = Set.of("40", "53", "57", "58");

  private final Plan plan;
  private final Stop stop;
  private final MessageListener messages;
  private final Set<String> missingRoles = new TreeSet<>();
  private final Map<Integer, String> curesOfFatalEntries = new HashMap<>();
  private int missingRoleErrors;
  private int count;
  private @Nullable PgleapException first;
  private @Nullable TocEntry lastEntry;

  public Errors(Plan plan, Stop stop, MessageListener messages) {
    this.plan = plan;
    this.stop = stop;
    this.messages = messages;
  }

  /**
   * Takes one error, and throws it if the restore must not go on.
   *
   * @param before raw words in front of the server's
   * @param after raw text behind them
   */
  public synchronized void report(@Nullable Step step, String before, SqlError error, String after)
      throws IOException {
    stop.check();
    TocEntry entry = step instanceof Step.OfEntry archived ? archived.entry() : null;
    String serverText = Objects.requireNonNullElse(error.getMessage(), "");
    Matcher role = MISSING_ROLE.matcher(serverText);
    boolean roleMissing = role.lookingAt() && error.sqlState().equals(SqlError.UNDEFINED_OBJECT);
    String text = display(before) + ": " + serverText + display(after);
    text = text.endsWith("\n") ? text.substring(0, text.length() - 1) : text;
    text =
        entry != null && holdsCredentials(entry)
            ? PASSWORD.matcher(text).replaceAll("$1...")
            : text;
    reportEntry(entry);
    if (entry != null && curesOfFatalEntries.containsKey(entry.dumpId())) {
      throw new PgleapException(text, curesOfFatalEntries.get(entry.dumpId()), error);
    }
    if (plan.settings().transactions().stopAtError() || plan.settings().transactions().explicit()) {
      throw new PgleapException(text, roleMissing ? MISSING_ROLE_CURE : cureFor(error), error);
    }
    if (plan.settings().resumes() && PASSING_CLASSES.contains(classOf(error))) {
      throw new PgleapException(text, "mend that, then run the same command again", error);
    }
    count++;
    first = first == null ? new PgleapException(text, null, error) : first;
    if (roleMissing) {
      missingRoles.add(role.group(1));
      missingRoleErrors++;
    }
    messages.report(roleMissing ? Message.verbose(text) : Message.error(text, null));
  }

  /** Makes any error in the entry end the restore, with this advice. */
  public synchronized void stopAt(TocEntry entry, String cure) {
    curesOfFatalEntries.put(entry.dumpId(), cure);
  }

  /** Adds errors that need no report. */
  public synchronized void add(int errors) {
    count += errors;
  }

  /** Names the missing roles once, in place of an error for each of their objects. */
  public synchronized void sumUpMissingRoles() {
    for (String role : missingRoles) {
      messages.report(Message.error("role " + role + " does not exist", null));
    }
    if (!missingRoles.isEmpty()) {
      messages.report(
          Message.warning(
              "statements that failed for want of a role: "
                  + missingRoleErrors
                  + "; those objects have the wrong owner or privileges, or are missing (-v lists"
                  + " them)",
              MISSING_ROLE_CURE));
    }
  }

  public synchronized int count() {
    return count;
  }

  public synchronized @Nullable PgleapException first() {
    return first;
  }

  private void reportEntry(@Nullable TocEntry entry) {
    if (entry == null || entry.equals(lastEntry)) {
      return;
    }
    if (lastEntry == null) {
      messages.report(Message.verbose("while PROCESSING TOC:"));
    }
    lastEntry = entry;
    messages.report(
        Message.verbose(
            display(
                "from TOC entry %s; %s %s %s %s %s"
                    .formatted(
                        entry.dumpId(),
                        Integer.toUnsignedString(entry.tableOid()),
                        Integer.toUnsignedString(entry.oid()),
                        entry.description(),
                        entry.tag(),
                        Objects.requireNonNullElse(
                            Objects.requireNonNullElse(plan.toc().find(entry.dumpId()), entry)
                                .owner(),
                            "(no owner)")))));
  }

  private @Nullable String cureFor(SqlError error) {
    return plan.settings().loading().amongLiveTables()
            && error.sqlState().equals(FOREIGN_KEY_VIOLATION)
        ? "live and archived rows disagree: leave this key out with -L, or use --rename-table"
        : null;
  }

  private static boolean holdsCredentials(TocEntry entry) {
    return entry.kind() == EntryKind.USER_MAPPING || entry.kind() == EntryKind.SUBSCRIPTION;
  }

  private static String classOf(SqlError error) {
    return error.sqlState().substring(0, Math.min(2, error.sqlState().length()));
  }

  private String display(String raw) {
    return plan.toc().encoding().display(raw);
  }
}
