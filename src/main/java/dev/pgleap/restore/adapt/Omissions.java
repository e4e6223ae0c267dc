package dev.pgleap.restore.adapt;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.db.SqlError;
import dev.pgleap.plan.adapt.Changes;
import dev.pgleap.plan.step.EntrySql;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.plan.step.Withholding;
import dev.pgleap.plan.table.Privileges;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.restore.resume.Journal;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Leaves out what the user cannot create, along with what depends on it, but never a table. A
 * journal does not record these, so a resumed restore comes to them again. It records withheld
 * grants as done, since their cause may be done by then.
 */
final class Omissions {
  private static final String UNDEFINED_FILE = "58P01";
  private static final String DUPLICATE_OBJECT = "42710";

  private final Plan plan;
  private final Catalog catalog;
  private final @Nullable Journal journal;
  private final Changes changes;
  private final Withholding withholding;
  private final Map<Integer, List<TocEntry>> dependents = new HashMap<>();
  private final Map<Integer, Step.OfEntry> steps = new HashMap<>();
  private final Set<Integer> leftOut = ConcurrentHashMap.newKeySet();

  /**
   * Policies and labels that are bound to fail. They run, since only then is their object there.
   */
  private final Set<Integer> doomed = ConcurrentHashMap.newKeySet();

  private final Set<Integer> failed = ConcurrentHashMap.newKeySet();

  Omissions(Plan plan, @Nullable Journal journal, Changes changes) {
    this.plan = plan;
    catalog = plan.catalog().get();
    this.journal = journal;
    this.changes = changes;
    withholding = new Withholding(catalog, MessageListener.NONE);
    plan.entrySteps().forEach(step -> steps.put(step.entry().dumpId(), step));
    for (TocEntry entry : plan.toc().entries()) {
      for (int id : entry.dependencies()) {
        dependents.computeIfAbsent(id, unused -> new ArrayList<>()).add(entry);
      }
    }
  }

  /** Whether it takes a superuser, or files on the server, to get past the refusal. */
  boolean isBeyondUser(TocEntry entry, Refusal refusal) {
    Toc toc = plan.toc();
    boolean forbidden = refusal.is(Refusal.INSUFFICIENT_PRIVILEGE);
    return doomed.contains(entry.dumpId())
        || switch (entry.kind()) {
          case EXTENSION -> forbidden || refusal.is(Refusal.NOT_SUPPORTED, UNDEFINED_FILE);
          case SECURITY_LABEL -> forbidden || refusal.is(Refusal.INVALID_PARAMETER);
          case ACCESS_METHOD,
              CAST,
              COMMENT,
              EVENT_TRIGGER,
              FOREIGN_DATA_WRAPPER,
              OPERATOR_CLASS,
              OPERATOR_FAMILY,
              PROCEDURAL_LANGUAGE,
              PUBLICATION,
              PUBLICATION_TABLES_IN_SCHEMA,
              SERVER,
              SHELL_TYPE,
              SUBSCRIPTION,
              USER_MAPPING ->
              forbidden;
          case TYPE -> forbidden && isBaseType(toc, entry);
          case FUNCTION, PROCEDURE -> {
            SqlText sql = SqlText.of(toc, entry);
            String language = sql.get(sql.after("language")).value();
            yield forbidden && !language.equals("sql") && !language.equals("plpgsql");
          }
          default ->
              forbidden
                  && Set.of("TEXT SEARCH PARSER", "TEXT SEARCH TEMPLATE", "TRANSFORM")
                      .contains(entry.description());
        };
  }

  boolean contains(Step step) {
    return step instanceof Step.Define define && leftOut.contains(define.entry().dumpId());
  }

  /** Creates a lesser object that needs no superuser, where there is one. */
  boolean standIn(TocEntry entry, Refusal refusal) throws IOException {
    if (!refusal.is(Refusal.INSUFFICIENT_PRIVILEGE)) {
      return false;
    }
    SqlText sql = SqlText.of(plan.toc(), entry);
    String other;
    String how;
    if (entry.kind() == EntryKind.FUNCTION && sql.after("leakproof") >= 0) {
      other = sql.with(Map.of(sql.after("leakproof") - 1, ""));
      how = "without LEAKPROOF";
    } else if (isBaseType(plan.toc(), entry) && holdsData(withDependents(entry))) {
      other =
          "CREATE DOMAIN " + Quoting.qualified(entry.schema(), entry.tag()) + " AS pg_catalog.text";
      how = "as a domain over text, to keep its values";
    } else {
      return false;
    }
    boolean created = refusal.yieldsTo(other);
    if (created) {
      changes.adapted(
          Cause.SUPERUSER_NEEDED,
          entry,
          "created %s %s: %s".formatted(catalog.describe(entry), how, refusal.reason(plan.toc())),
          null);
    }
    return created;
  }

  /** Returns false, having done nothing, if rows depend on the entry. */
  boolean leaveOut(TocEntry entry, Refusal refusal) throws IOException {
    // Tables can do with the default access method.
    boolean replaceable =
        entry.kind() == EntryKind.ACCESS_METHOD
            && SqlText.of(plan.toc(), entry).contains("type", "table");
    Set<TocEntry> all = replaceable ? new HashSet<>(catalog.parts(entry)) : withDependents(entry);
    if (holdsData(all)) {
      return false;
    }
    leftOut.add(entry.dumpId());
    String cause = catalog.describe(entry);
    changes.skipped(
        causeOf(entry, refusal),
        entry,
        "left out %s: %s".formatted(cause, refusal.reason(plan.toc())));
    for (TocEntry dependent : all) {
      TocEntry whole = catalog.whole(dependent);
      boolean goesWithWhole =
          whole != null && (whole.dumpId() == entry.dumpId() || all.contains(whole));
      if (protects(dependent) && !goesWithWhole && !dependent.equals(entry)) {
        doomed.add(dependent.dumpId());
      } else if (leftOut.add(dependent.dumpId())
          && steps.containsKey(dependent.dumpId())
          && !goesWithWhole) {
        changes.skipped(
            Cause.DEPENDENCY_LEFT_OUT,
            dependent,
            "left out %s, which depends on %s".formatted(catalog.describe(dependent), cause));
      }
    }
    withholdWithout(entry, refusal);
    return true;
  }

  /** Takes an entry whose error stands. */
  void failed(TocEntry entry, Refusal refusal) throws IOException {
    failed.add(entry.dumpId());
    if (!refusal.is(DUPLICATE_OBJECT)) {
      withholdWithout(entry, refusal);
    }
  }

  /** Takes any entry that is missing, and withholds the grants on what it protects. */
  private void withholdWithout(TocEntry missing, Refusal refusal) throws IOException {
    TocEntry object = catalog.whole(missing);
    if (!protects(missing) || object == null) {
      return;
    }
    withholding.leftOut(missing);
    for (TocEntry covered : withDependents(object)) {
      if (withholding.covers(covered)) {
        withhold(covered, catalog.describe(missing) + " is missing", refusal);
      }
    }
  }

  /** Takes an entry of privileges whose REVOKE failed, and withholds those that come behind it. */
  void withholdBehind(TocEntry acl, Refusal refusal) throws IOException {
    TocEntry object = Objects.requireNonNullElse(catalog.whole(acl), acl);
    for (TocEntry part : catalog.parts(object)) {
      if (part.kind() == EntryKind.ACL
          && plan.toc().indexOf(part.dumpId()) > plan.toc().indexOf(acl.dumpId())) {
        markDone(part, refusal);
      }
    }
    tellWithheld(object, "a REVOKE is missing");
  }

  /** Leaves out the object's grants, and takes back those that it got by default. */
  void withhold(TocEntry object, String why, Refusal refusal) throws IOException {
    boolean any = false;
    for (TocEntry part : catalog.parts(object)) {
      any |= part.kind() == EntryKind.ACL && markDone(part, refusal);
    }
    // What the target had before is not ours to change.
    if (!failed.contains(object.dumpId())
        && (steps.containsKey(object.dumpId()) || plan.settings().resumes())) {
      any |=
          switch (object.kind()) {
            case FUNCTION, PROCEDURE, TYPE, DOMAIN, SCHEMA, DATABASE ->
                refusal.yieldsTo(
                    "REVOKE ALL ON " + EntrySql.ownedObject(object).orElseThrow() + " FROM PUBLIC");
            case TABLE, VIEW, MATERIALIZED_VIEW, FOREIGN_TABLE ->
                refusal.yieldsTo(Privileges.resetRelations(plan.toc(), List.of(object)));
            default -> false;
          };
    }
    if (any) {
      tellWithheld(object, why);
    }
  }

  private void tellWithheld(TocEntry object, String why) {
    changes.tell(
        Cause.GRANTS_WITHHELD,
        Finding.Kind.SKIPPED,
        object,
        Message.warning(
            "withholding the grants on %s, because %s".formatted(catalog.describe(object), why),
            Cause.GRANTS_WITHHELD.cure()));
  }

  /** Returns whether the entry was still to be run. */
  private boolean markDone(TocEntry entry, Refusal refusal) throws IOException {
    Step.OfEntry step = steps.get(entry.dumpId());
    if (step == null || !leftOut.add(entry.dumpId())) {
      return false;
    }
    if (journal != null && journal.exists()) {
      journal.write(refusal.connection(), step, 0);
    }
    return true;
  }

  /** A base type is not followed: it is refused in its turn, and may get a stand-in. */
  private Set<TocEntry> withDependents(TocEntry entry) {
    Set<TocEntry> found = new LinkedHashSet<>(List.of(entry));
    Deque<TocEntry> unvisited = new ArrayDeque<>(found);
    for (TocEntry next; (next = unvisited.poll()) != null; ) {
      // A user mapping, for one, records no dependency on its server.
      List<TocEntry> direct = new ArrayList<>(catalog.parts(next));
      direct.addAll(dependents.getOrDefault(next.dumpId(), List.of()));
      for (TocEntry dependent : direct) {
        if (!isBaseType(plan.toc(), dependent) && found.add(dependent)) {
          unvisited.add(dependent);
        }
      }
    }
    return found;
  }

  private static boolean protects(TocEntry entry) {
    return Set.of(EntryKind.POLICY, EntryKind.ROW_SECURITY, EntryKind.SECURITY_LABEL)
        .contains(entry.kind());
  }

  private Cause causeOf(TocEntry entry, Refusal refusal) {
    if (doomed.contains(entry.dumpId())) {
      return Cause.DEPENDENCY_LEFT_OUT;
    }
    if (refusal.is(Refusal.INSUFFICIENT_PRIVILEGE)) {
      return Cause.SUPERUSER_NEEDED;
    }
    return refusal.is(SqlError.UNDEFINED_OBJECT) ? Cause.ROLE_MISSING : Cause.EXTENSION_UNAVAILABLE;
  }

  private static boolean holdsData(Set<TocEntry> entries) {
    return entries.stream()
        .anyMatch(
            entry ->
                entry.hasData()
                    || entry.kind() == EntryKind.TABLE
                    || entry.kind() == EntryKind.MATERIALIZED_VIEW);
  }

  private static boolean isBaseType(Toc toc, TocEntry entry) {
    return entry.kind() == EntryKind.TYPE && SqlText.of(toc, entry).contains("input", "=");
  }
}
