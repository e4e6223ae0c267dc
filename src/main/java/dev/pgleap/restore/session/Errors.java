package dev.pgleap.restore.session;

import static java.util.stream.Collectors.joining;

import dev.pgleap.api.Entry;
import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.plan.target.KnownFailure;
import dev.pgleap.progress.Stop;
import dev.pgleap.sql.Passwords;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.EntryView;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reports and counts the statements that the server refused, or stops the restore at one. */
public final class Errors {
  private static final Pattern PASSWORD = Pattern.compile("(?i)(password\"?[ =]|://).*");
  private static final int FOLLOWERS_NAMED = 5;

  private final Plan plan;
  private final Stop stop;
  private final MessageListener messages;
  private final Consequences consequences;
  private final Set<Cause> curesShown = EnumSet.noneOf(Cause.class);

  /** The server's sentence about each. */
  private final Set<String> missingRoles = new TreeSet<>();

  /** For an entry that failed, the errors in each entry that followed from it. */
  private final Map<TocEntry, Map<TocEntry, Integer>> followers = new LinkedHashMap<>();

  private final Map<Integer, String> curesOfFatalEntries = new HashMap<>();
  private int missingRoleErrors;
  private int count;
  private @Nullable PgleapException first;
  private @Nullable TocEntry lastEntry;

  public Errors(Plan plan, Stop stop, MessageListener messages) {
    this.plan = plan;
    this.stop = stop;
    this.messages = messages;
    consequences = new Consequences(plan.toc());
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
    String text = display(before) + ": " + error.getMessage() + display(after);
    text = text.endsWith("\n") ? text.substring(0, text.length() - 1) : text;
    text = holdsCredentials(entry) ? PASSWORD.matcher(text).replaceAll("$1...") : text;
    text = plan.toc().layout().script() ? Passwords.hidden(text) : text;
    reportEntry(entry);
    Cause cause = ErrorCauses.of(step, error);
    String fatalCure = fatalCure(entry, error);
    if (fatalCure != null
        || plan.settings().transactions().stopAtError()
        || plan.settings().transactions().explicit()) {
      String cure = fatalCure != null ? fatalCure : cureFor(cause);
      throw new KnownFailure(text, cure, error, List.of(finding(cause, cure, entry, error, null)));
    }
    count++;
    TocEntry origin =
        step instanceof Step.OfEntry archived ? consequences.trace(archived, error, cause) : null;
    cause = origin == null ? cause : Cause.FOLLOWS_EARLIER_ERROR;
    String cure = cureFor(cause);
    first = first == null ? new PgleapException(text, cure, error) : first;
    Message message = Message.verbose(text);
    if (origin != null && entry != null) {
      followers.computeIfAbsent(origin, key -> new LinkedHashMap<>()).merge(entry, 1, Integer::sum);
    } else if (cause == Cause.ROLE_MISSING) {
      missingRoles.add(display(error.primaryMessage()));
      missingRoleErrors++;
    } else {
      message = Message.error(text, curesShown.add(cause) ? cure : null);
    }
    messages.found(finding(cause, cure, entry, error, origin), message);
  }

  /** Makes any error in the entry end the restore, with this advice. */
  public synchronized void stopAt(TocEntry entry, String cure) {
    curesOfFatalEntries.put(entry.dumpId(), cure);
  }

  /** Adds errors that need no report. */
  public synchronized void add(int errors) {
    count += errors;
  }

  /** Adds the errors that a resume journal has counted for an entry. */
  public synchronized void addFromEarlierRun(int dumpId, int errors) {
    if (errors > 0) {
      count += errors;
      TocEntry entry = plan.toc().find(dumpId);
      String where = entry == null ? "" : " in " + plan.catalog().get().describe(entry);
      Cause cause = Cause.FAILED_IN_EARLIER_RUN;
      String text = "errors of an earlier run" + where + ": " + errors;
      Message message = new Message(Message.Level.VERBOSE, text, cause.cure());
      cause.tell(messages, Finding.Kind.ERROR, plan.toc(), entry, message);
    }
  }

  /** Tells of the errors that only {@code -v} has shown: each missing role and cause once. */
  public synchronized void sumUp() {
    followers.forEach(
        (origin, errors) -> summarize(Cause.FOLLOWS_EARLIER_ERROR, origin, sumOf(origin, errors)));
    missingRoles.forEach(role -> summarize(Cause.ROLE_MISSING, null, Message.error(role, null)));
    if (!missingRoles.isEmpty()) {
      Cause.ROLE_MISSING.warn(
          messages,
          plan.toc(),
          null,
          "statements that failed for want of a role: "
              + missingRoleErrors
              + "; those objects have the wrong owner or privileges, or are missing (-v lists"
              + " them)");
    }
  }

  public synchronized int count() {
    return count;
  }

  public synchronized @Nullable PgleapException first() {
    return first;
  }

  private Message sumOf(TocEntry origin, Map<TocEntry, Integer> errors) {
    Catalog catalog = plan.catalog().get();
    String names =
        errors.keySet().stream()
            .sorted((a, b) -> Boolean.compare(b.hasData(), a.hasData())) // Lost rows matter most.
            .limit(FOLLOWERS_NAMED)
            .map(catalog::describe)
            .collect(joining(", "));
    return Message.warning(
        "errors that followed from the one in %s: %d, in %s%s (-v lists them)"
            .formatted(
                catalog.describe(origin),
                errors.values().stream().mapToInt(Integer::intValue).sum(),
                names,
                errors.size() > FOLLOWERS_NAMED ? " and others" : ""),
        null);
  }

  /** A warning to a program, which has had each of the errors. */
  private void summarize(Cause cause, @Nullable TocEntry entry, Message message) {
    cause.tell(messages, Finding.Kind.WARNING, plan.toc(), entry, message);
  }

  /** Quotes no SQL, which may hold a password; for some entries, so may the server's words. */
  private Finding finding(
      Cause cause,
      @Nullable String cure,
      @Nullable TocEntry entry,
      SqlError error,
      @Nullable TocEntry origin) {
    String text =
        holdsCredentials(entry) && cause != Cause.ROLE_MISSING
            ? "the server's words are left out, as they may quote a password"
            : display(error.primaryMessage());
    return new Finding(
        Finding.Kind.ERROR, cause.code(), text, cure, view(entry), error.sqlState(), view(origin));
  }

  private @Nullable Entry view(@Nullable TocEntry entry) {
    return entry == null ? null : new EntryView(entry, plan.toc().encoding());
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

  /** The advice for an error that ends the restore whatever the options; null for any other. */
  private @Nullable String fatalCure(@Nullable TocEntry entry, SqlError error) {
    if (entry != null && curesOfFatalEntries.containsKey(entry.dumpId())) {
      return curesOfFatalEntries.get(entry.dumpId());
    }
    return plan.settings().resumes() && ErrorCauses.mayPass(error)
        ? "mend that, then run the same command again"
        : null;
  }

  private @Nullable String cureFor(Cause cause) {
    if (plan.settings().loading().amongLiveTables()
        && (cause == Cause.ORPHAN_ROWS || cause == Cause.REFERENCED_ROWS_MISSING)) {
      return "live and archived rows disagree: leave this key out with -L, or use --rename-table";
    }
    if (cause == Cause.ALREADY_EXISTS && plan.settings().loading().cleans()) {
      return "drop it first, since --clean did not";
    }
    if (cause == Cause.OTHER) {
      return null;
    }
    return plan.settings().adapts() ? cause.cureAfterAdapting() : cause.cure();
  }

  private static boolean holdsCredentials(@Nullable TocEntry entry) {
    return entry != null
        && (entry.kind() == EntryKind.USER_MAPPING || entry.kind() == EntryKind.SUBSCRIPTION);
  }

  private String display(String raw) {
    return plan.toc().encoding().display(raw);
  }
}
