package dev.pgleap.cli;

import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Goes through the quick jobs, where start-up time counts most, so that bin/pgleap learns which
 * classes to save. It writes nothing and connects to nothing.
 */
final class Rehearsal {
  private static final List<String> JOBS =
      List.of(
          "-l",
          "-f -",
          "-f - -t tags --locate=parallel --prefetch=on --direct-io=auto",
          "-f - -t tags --locate=leap",
          "-f - -t tags --locate=tail",
          "extract -t orders",
          "verify");

  private Rehearsal() {}

  public static void main(String[] archives) {
    OutputStream nowhere = OutputStream.nullOutputStream();
    for (String archive : archives) {
      for (String job : JOBS) {
        List<String> arguments = new ArrayList<>(List.of(job.split(" ")));
        arguments.add(archive);
        Main.run(
            "pgleap",
            arguments,
            new Console(InputStream.nullInputStream(), nowhere, nowhere, Map.of()));
      }
    }
    Main.main(new String[] {"--version"});
  }
}
