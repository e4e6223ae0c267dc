package dev.pgleap.db;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.Password;
import java.io.IOException;
import java.util.List;

/** The server answered a login with an error. */
public final class LoginRefused extends PgleapException {
  public static final String NO_SUCH_DATABASE = "3D000";
  static final String NOT_AUTHORIZED = "28000";
  static final String WRONG_PASSWORD = "28P01";
  static final String STARTING_OR_STOPPING = "57P03";

  private static final long serialVersionUID = 1;

  private final String sqlState;

  LoginRefused(ServerReport report, Password password) {
    super(
        report.text("").strip(),
        switch (report.sqlState()) {
          case WRONG_PASSWORD -> password.hint();
          case NOT_AUTHORIZED -> "check the user name, and the server's pg_hba.conf";
          case NO_SUCH_DATABASE ->
              "create the database first, or use -C and connect to another one";
          case "53300" -> "use fewer jobs, or raise the limit on connections";
          default -> "see the server's log";
        });
    sqlState = report.sqlState();
  }

  public static boolean is(IOException failure, String... sqlStates) {
    return failure instanceof LoginRefused refused && List.of(sqlStates).contains(refused.sqlState);
  }
}
