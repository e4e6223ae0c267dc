package dev.pgleap.api;

import java.util.List;

/** The outcome of extracting a table. Only pgleap implements this interface. */
public interface ExtractResult {
  /** {@return how many rows were written, not counting a header} */
  long rows();

  /** {@return the damage that salvaging carried on past; if there is any, rows were lost} */
  List<Damage> damage();
}
