package dev.pgleap.cli;

import com.fasterxml.jackson.core.JsonFactory;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.input.ObservableInputStream;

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
    for (String archive : archives) {
      for (String job : JOBS) {
        List<String> arguments = new ArrayList<>(List.of(job.split(" ")));
        arguments.add(archive);
        run(arguments, new byte[0]);
      }
      run(List.of("-l"), run(List.of("-f", "-", archive), new byte[0]));
    }
    // What only a server, a large archive or a physical backup calls for cannot be rehearsed, only
    // loaded.
    loadFromJarOf(Main.class, "dev/pgleap/.*");
    loadFromJarOf(Class.forName("com.ongres.scram.client.ScramClient"), "com/.*");
    loadFromJarOf(Class.forName("com.ongres.scram.common.ScramFunctions"), "com/.*");
    loadFromJarOf(JsonFactory.class, "com/.*");
    loadFromJarOf(ObservableInputStream.class, "org/apache/commons/io/input/Observable.*");
    DigestUtils.getSha256Digest();
    Main.main(new String[] {"--version"});
  }

  private static byte[] run(List<String> arguments, byte[] input) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    OutputStream nowhere = OutputStream.nullOutputStream();
    Main.run(
        "pgleap",
        arguments,
        new Console(new ByteArrayInputStream(input), output, nowhere, Map.of()));
    return output.toByteArray();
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
