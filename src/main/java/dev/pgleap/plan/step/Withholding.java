package dev.pgleap.plan.step;

import dev.pgleap.api.Finding;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.target.Cause;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.TocEntry;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps access from widening: an object gets no grants once something that limits access to it is
 * left out. Safe to share between threads.
 */
public final class Withholding {
  private final Catalog catalog;
  private final MessageListener messages;

  /** By an object's dump ID, what it lacks. */
  private final Map<Integer, TocEntry> lacking = new HashMap<>();

  public Withholding(Catalog catalog, MessageListener messages) {
    this.catalog = catalog;
    this.messages = messages;
  }

  /** Takes any entry that is left out although the options select it. */
  public synchronized void leftOut(TocEntry entry) {
    switch (entry.kind()) {
      case POLICY, ROW_SECURITY, SECURITY_LABEL -> withholdWithViews(objectOf(entry), entry);
      case ACL -> {
        if (SqlText.of(catalog.toc(), entry).contains("revoke")) {
          lacking.putIfAbsent(objectOf(entry).dumpId(), entry);
        }
      }
      default -> {}
    }
  }

  public synchronized boolean covers(TocEntry object) {
    return lacking.containsKey(object.dumpId());
  }

  /** The step, less the grants that are withheld. Revokes and the owner's own grants stay. */
  public synchronized Step.OfEntry apply(Step.OfEntry step) {
    TocEntry acl = step.entry();
    TocEntry cause = step.is(EntryKind.ACL) ? lacking.get(objectOf(acl).dumpId()) : null;
    if (cause == null) {
      return step;
    }
    TocEntry object = objectOf(acl);
    StringBuilder kept = new StringBuilder();
    boolean withheld = false;
    for (SqlText sql : SqlText.of(catalog.toc(), acl).statements()) {
      if (sql.is(0, "grant") && !sql.get(sql.after("to")).value().equals(object.owner())) {
        withheld = true;
      } else if (sql.is(0, "grant") || sql.is(0, "revoke")) {
        kept.append(sql.sql().strip()).append('\n');
      }
    }
    if (!withheld) {
      return step;
    }
    String text =
        "withholding the grants on %s, because %s is left out"
            .formatted(catalog.describe(object), catalog.describe(cause));
    Cause.GRANTS_WITHHELD.tell(
        messages,
        Finding.Kind.SKIPPED,
        catalog.toc(),
        acl,
        Message.warning(text, Cause.GRANTS_WITHHELD.cure()));
    return step.with(acl.withDefinition(kept.toString()));
  }

  private TocEntry objectOf(TocEntry part) {
    TocEntry whole = catalog.whole(part);
    return whole == null ? part : whole;
  }

  /** A view shows its users the rows that its owner may see. */
  private void withholdWithViews(TocEntry object, TocEntry cause) {
    if (lacking.putIfAbsent(object.dumpId(), cause) != null || !Catalog.isRelation(object)) {
      return;
    }
    for (TocEntry user : catalog.toc().entries()) {
      if (user.dependencies().contains(object.dumpId())) {
        TocEntry view = user.kind() == EntryKind.RULE ? objectOf(user) : user;
        if (Catalog.isRelation(view) && !Catalog.isTable(view)) {
          withholdWithViews(view, cause);
        }
      }
    }
  }
}
