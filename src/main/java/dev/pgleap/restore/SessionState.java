package dev.pgleap.restore;

import dev.pgleap.plan.step.Plan;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.TocEntry;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The session's user, schema, tablespace and access method, each set only when it changes. */
public final class SessionState {
  private static final int FIRST_WITH_ACCESS_METHODS = 12_00_00;

  private final Plan plan;
  private final StatementSink sink;
  private @Nullable String user;
  private @Nullable String schema;
  private @Nullable String tablespace;
  private @Nullable String accessMethod;

  SessionState(Plan plan, StatementSink sink) {
    this.plan = plan;
    this.sink = sink;
  }

  /** Takes over what another instance believes about the same session. */
  public void copyFrom(SessionState other) {
    user = other.user;
    schema = other.schema;
    tablespace = other.tablespace;
    accessMethod = other.accessMethod;
  }

  void forgetAll() {
    copyFrom(new SessionState(plan, sink));
  }

  void forgetUser() {
    user = null;
  }

  public void forgetSchema() {
    schema = null;
  }

  /** Sets everything that creating the entry depends on. */
  void toAllOf(TocEntry entry) throws IOException {
    toOwnerAndSchemaOf(entry);
    toTablespace(entry.tablespace());
    if (!entry.partitioned()) {
      toAccessMethod(entry.accessMethod());
    }
  }

  public void toOwnerAndSchemaOf(TocEntry entry) throws IOException {
    toOwnerAndSchema(Objects.requireNonNullElse(entry.owner(), ""), entry.schema());
  }

  void toOwnerAndSchema(String owner, @Nullable String wantedSchema) throws IOException {
    if (plan.settings().identity().actsAsOwner()) {
      toUser(owner);
    }
    toSchema(wantedSchema);
  }

  /** An empty name means the user who logged in. */
  void toUser(String wanted) throws IOException {
    if (!wanted.equals(user)) {
      String value = wanted.isEmpty() ? "DEFAULT" : plan.toc().literal(wanted);
      sink.switchUser("SET SESSION AUTHORIZATION " + value + ";\n\n", wanted);
      user = wanted;
    }
  }

  void toSchema(@Nullable String wanted) throws IOException {
    if (plan.toc().searchPath() != null
        || wanted == null
        || wanted.isEmpty()
        || wanted.equals(schema)) {
      return;
    }
    String path = Quoting.identifier(wanted) + (wanted.equals("pg_catalog") ? "" : ", pg_catalog");
    sink.statement(
        "SET search_path = " + path + ";\n\n",
        "could not set \"search_path\" to \"" + wanted + '"');
    schema = wanted;
  }

  private void toTablespace(@Nullable String wanted) throws IOException {
    if (wanted != null && !wanted.equals(tablespace)) {
      String value = wanted.isEmpty() ? "''" : Quoting.identifier(wanted);
      sink.statement(
          "SET default_tablespace = " + value + ";\n\n",
          "could not set \"default_tablespace\" to " + value);
      tablespace = wanted;
    }
  }

  private void toAccessMethod(@Nullable String wanted) throws IOException {
    if (wanted == null || wanted.equals(accessMethod)) {
      return;
    }
    if (sink.serverVersion() >= FIRST_WITH_ACCESS_METHODS || !wanted.equals("heap")) {
      sink.statement(
          "SET default_table_access_method = " + Quoting.identifier(wanted) + ";\n\n",
          "could not set \"default_table_access_method\"");
    }
    accessMethod = wanted;
  }
}
