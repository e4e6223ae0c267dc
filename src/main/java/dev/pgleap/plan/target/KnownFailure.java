package dev.pgleap.plan.target;

import dev.pgleap.api.Finding;
import dev.pgleap.api.PgleapException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A failure that ends the work, and that knows its causes for the report. */
public final class KnownFailure extends PgleapException {
  private static final long serialVersionUID = 1;

  private final transient List<Finding> findings;

  public KnownFailure(
      String problem, @Nullable String hint, @Nullable Throwable cause, List<Finding> findings) {
    super(problem, hint, cause);
    this.findings = findings;
  }

  public KnownFailure(Cause why, String problem, @Nullable String hint, @Nullable Throwable cause) {
    this(problem, hint, cause, List.of(why.error(problem, hint)));
  }

  public List<Finding> findings() {
    return findings;
  }
}
