package dev.pgleap.db.settings;

import dev.pgleap.api.PgleapException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads {@code pg_service.conf}: a {@code [name]} line, then {@code keyword=value} lines. */
final class ServiceFile {
  private ServiceFile() {}

  /** The parameters of the first section of that name. */
  static Optional<Map<Parameter, String>> find(Path file, String service) throws PgleapException {
    List<String> lines =
        SettingsFile.lines(file, "service file").stream().map(String::strip).toList();
    for (int at = 0; at < lines.size(); at++) {
      if (lines.get(at).startsWith("[" + service + "]")) {
        return Optional.of(section(file, lines, at + 1));
      }
    }
    return Optional.empty();
  }

  private static Map<Parameter, String> section(Path file, List<String> lines, int first)
      throws PgleapException {
    Map<Parameter, String> values = new EnumMap<>(Parameter.class);
    for (int at = first; at < lines.size() && !lines.get(at).startsWith("["); at++) {
      String line = lines.get(at);
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      // libpq keeps spaces after the sign, which matters only if a password starts with one.
      String[] sides = line.split("\\s+=\\s*|=", 2);
      if (sides.length == 1 || !sides[0].matches("\\w+")) {
        throw error(file, at, "expected keyword=value");
      }
      Optional<Parameter> parameter = Parameter.named(sides[0]);
      if (parameter.isEmpty()) {
        throw error(file, at, "unknown parameter \"" + sides[0] + "\"");
      }
      if (parameter.get() == Parameter.SERVICE) {
        throw error(file, at, "a service cannot name another service");
      }
      values.putIfAbsent(parameter.get(), parameter.get().isSecret() ? sides[1] : sides[1].strip());
    }
    return values;
  }

  private static PgleapException error(Path file, int index, String problem) {
    return new PgleapException(
        "service file \"" + file + "\", line " + (index + 1) + ": " + problem,
        "write one of libpq's parameters on each line, such as host=db.example.com");
  }
}
