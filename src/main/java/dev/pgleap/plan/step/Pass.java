package dev.pgleap.plan.step;

import dev.pgleap.api.Section;
import dev.pgleap.toc.TocEntry;

/** The sweeps over the steps, in order. */
public enum Pass {
  MAIN,
  /** Privileges come late, so that a revoke cannot lock the restore out. */
  ACL,
  /** Event triggers must not fire on the restore, and views refresh under their final grants. */
  POST_ACL,
  /** No entry belongs here: it is for {@code --analyze}. */
  ANALYZE;

  public static Pass of(TocEntry entry) {
    return switch (entry.kind()) {
      case ACL, ACL_LANGUAGE, DEFAULT_ACL -> ACL;
      case EVENT_TRIGGER, MATERIALIZED_VIEW_DATA -> POST_ACL;
      case COMMENT, SECURITY_LABEL -> entry.tag().startsWith("EVENT TRIGGER ") ? POST_ACL : MAIN;
      case STATISTICS_DATA -> entry.section() == Section.POST_DATA ? POST_ACL : MAIN;
      default -> MAIN;
    };
  }
}
