package dev.pgleap.cli;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/**
 * Goes through the usual jobs on sample archives, so that bin/pgleap learns which classes to save
 * for a quick start. It writes nothing and reaches no server, and is built into a jar of its own.
 */
final class Rehearsal {
  private static final List<String> JOBS =
      List.of(
          "-l",
          "-f -",
          "-f - -t tags --locate=parallel --prefetch=on --direct-io=auto",
          "-f - -t tags --locate=leap",
          "-f - -t tags --locate=tail",
          "-j2 -w -d none -h /dev/null",
          "extract -t orders",
          "inspect",
          "verify");

  private Rehearsal() {}

  public static void main(String[] archives)
      throws IOException, URISyntaxException, ClassNotFoundException {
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
    // What only a server or a large archive calls for cannot be rehearsed, only loaded.
    loadFromJarOf(Main.class, "dev/pgleap/.*");
    loadFromJarOf(Class.forName("com.ongres.scram.client.ScramClient"), "com/.*");
    loadFromJarOf(Class.forName("com.ongres.scram.common.ScramFunctions"), "com/.*");
    Main.main(new String[] {"--version"});
  }

  private static void loadFromJarOf(Class<?> member, String pattern)
      throws IOException, URISyntaxException, ClassNotFoundException {
    File file = new File(member.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (JarFile jar = new JarFile(file)) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().matches(pattern + "\\.class")) {
          String name = entry.getName().replace(".class", "").replace('/', '.');
          Class.forName(name, false, member.getClassLoader());
        }
      }
    }
  }
}
