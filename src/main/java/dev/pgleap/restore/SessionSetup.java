package dev.pgleap.restore;

import dev.pgleap.api.PgleapException;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Roles;
import dev.pgleap.sql.Quoting;
import dev.pgleap.toc.Toc;
import java.util.ArrayList;
import java.util.List;

/** The SET block that starts a script and every connection. */
public final class SessionSetup {
  private SessionSetup() {}

  /** For a connection. Leaves out the settings that a server of that version does not know. */
  public static List<String> statements(Plan plan, int serverVersion) throws PgleapException {
    return statements(plan, serverVersion, false);
  }

  static List<String> statements(Plan plan, int serverVersion, boolean forScript)
      throws PgleapException {
    Toc toc = plan.toc();
    List<String> sql = new ArrayList<>();
    sql.add("SET statement_timeout = 0;\n");
    if (serverVersion >= 9_03_00) {
      sql.add("SET lock_timeout = 0;\n");
    }
    if (serverVersion >= 9_06_00) {
      sql.add("SET idle_in_transaction_session_timeout = 0;\n");
    }
    if (serverVersion >= 17_00_00) {
      sql.add("SET transaction_timeout = 0;\n");
    }
    if (forScript) { // A session has its encoding from its connector.
      sql.add("SET client_encoding = " + toc.literal(toc.encoding().name()) + ";\n");
    }
    sql.add("SET standard_conforming_strings = " + onOff(toc.standardStrings()));
    String role = plan.settings().identity().role();
    if (role != null) {
      sql.add("SET ROLE " + Quoting.identifier(Roles.raw(toc, role)) + ";\n");
    }
    if (toc.searchPath() != null) {
      sql.add(toc.searchPath());
    }
    sql.add("SET check_function_bodies = false;\n");
    sql.add("SET xmloption = content;\n");
    sql.add("SET client_min_messages = warning;\n");
    if (!toc.standardStrings()) {
      sql.add("SET escape_string_warning = off;\n");
    }
    if (serverVersion >= 9_05_00) {
      sql.add("SET row_security = " + onOff(plan.settings().identity().rowSecurity()));
    }
    return sql;
  }

  private static String onOff(boolean on) {
    return on ? "on;\n" : "off;\n";
  }
}
