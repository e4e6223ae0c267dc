package dev.pgleap.api;

import java.util.List;
import java.util.OptionalLong;

/** How far an operation had come at one moment. Only pgleap implements this interface. */
public interface Progress {
  /** {@return how many entries are finished} */
  int entriesDone();

  /** {@return how many entries the operation has} */
  int entriesTotal();

  /** {@return how many bytes of data have been read, as the archive stores them} */
  long bytesDone();

  /** {@return the bytes to read in all; empty while that is unknown, as with a pipe} */
  OptionalLong bytesTotal();

  /** {@return what each job is working on; an idle job has an empty string} */
  List<String> jobs();
}
