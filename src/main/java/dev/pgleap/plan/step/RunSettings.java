package dev.pgleap.plan.step;

import dev.pgleap.api.CopyFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a plan's steps are carried out: what is left of the options once the steps are settled.
 *
 * @param adapts whether what the server refuses is tried again in another form
 * @param resumption null unless a journal is kept
 */
public record RunSettings(
    int jobs,
    Identity identity,
    Transactions transactions,
    Loading loading,
    boolean adapts,
    @Nullable Resumption resumption) {
  /**
   * Whom the sessions act as. Names are as typed.
   *
   * @param superuser who turns triggers off; empty for the user who logged in
   * @param actsAsOwner whether objects are created by their owners, rather than given to them
   * @param switchesUser whether sessions may become another user than the one who logged in
   * @param lendsPrivileges whether owners are set in the way that needs no superuser
   */
  public record Identity(
      @Nullable String role,
      String superuser,
      boolean actsAsOwner,
      boolean switchesUser,
      boolean rowSecurity,
      boolean lendsPrivileges) {}

  /**
   * The transactions that the user asked for.
   *
   * @param size how many objects each holds, or 0
   */
  public record Transactions(boolean single, int size, boolean stopAtError) {
    public boolean explicit() {
      return single || size > 0;
    }
  }

  /**
   * How stored data is loaded.
   *
   * @param verifies whether the data is checked before what cannot be undone
   * @param cleans whether what the target has is replaced
   * @param appends whether the user asked to add rows to existing tables
   * @param amongLiveTables whether keys will tie the rows to those of tables that stay
   */
  public record Loading(
      boolean salvage,
      boolean verifies,
      boolean disablesTriggers,
      boolean skipsFailedTables,
      boolean cleans,
      boolean appends,
      boolean amongLiveTables,
      CopyFormat copyFormat) {}

  /**
   * What a journal knows its restore by, whatever the target holds at the time.
   *
   * @param asked the drops and steps that the options alone lead to
   * @param version1Flags the flags that a journal of version 1 has in its digest
   */
  public record Resumption(List<Step> asked, List<Boolean> version1Flags) {}

  /** With one job and no journal, and carrying on past errors, so as to find them all. */
  public RunSettings stepByStep() {
    return new RunSettings(1, identity, new Transactions(false, 0, false), loading, adapts, null);
  }

  public boolean resumes() {
    return resumption != null;
  }
}
