package dev.pgleap.rows;

import dev.pgleap.api.CorruptArchiveException;
import dev.pgleap.format.Container;
import java.io.IOException;
import java.util.List;

/** Stops work that a damaged table of contents would let succeed with tables or rows missing. */
public final class TocCheck {
  private TocCheck() {}

  /** For salvage, which goes on and reports them. */
  public static List<FoundDamage> findings(Container container) throws IOException {
    return container.tocDamage().stream().map(FoundDamage::outsideData).toList();
  }

  /** Reads no data, so it comes before anything is changed or written. */
  public static void requireWhole(Container container) throws IOException {
    List<CorruptArchiveException> damage = container.tocDamage();
    if (!damage.isEmpty()) {
      CorruptArchiveException first = damage.get(0);
      throw new CorruptArchiveException(
          first.file(),
          first.offset(),
          first.problem(),
          "nothing was changed; get a whole copy, or use --salvage without --clean");
    }
  }
}
