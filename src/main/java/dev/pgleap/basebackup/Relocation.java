package dev.pgleap.basebackup;

import dev.pgleap.api.PgleapException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Decides where the output's folders go, and refuses places that would do harm. */
final class Relocation {
  private Relocation() {}

  /** The new folder of each of the newest backup's tablespaces, by OID. */
  static Map<String, Path> ofTablespaces(Backup newest, Map<Path, Path> mapping)
      throws IOException {
    Map<String, Path> targets = new TreeMap<>();
    Set<Path> unused = new TreeSet<>(mapping.keySet());
    for (Map.Entry<String, String> tablespace : newest.tablespaces.entrySet()) {
      Path old = Path.of(Names.text(tablespace.getValue())).normalize();
      if (!old.isAbsolute()) {
        throw newest.damaged(
            Names.TABLESPACES + '/' + tablespace.getKey(),
            "it is a relative link, to \"" + old + '"');
      }
      Path target = mapping.get(old);
      if (target == null) {
        throw new PgleapException(
            "tablespace at \"" + old + "\" has no tablespace mapping",
            "give it a folder of its own with -T %s=NEWDIR"
                .formatted(old.toString().replace("=", "\\=")));
      }
      unused.remove(old);
      targets.put(tablespace.getKey(), target);
    }
    unused.forEach(
        old -> newest.run.warn("the newest backup has no tablespace at \"" + old + '"', null));
    return targets;
  }

  /** No output may lie in another, or in a backup. */
  static void checkApart(List<Path> outputs, List<Backup> backups) throws IOException {
    List<Path> inputs = new ArrayList<>();
    for (Backup backup : backups) {
      inputs.addAll(backup.localFolders());
    }
    for (int at = 0; at < outputs.size(); at++) {
      Path output = real(outputs.get(at));
      List<Path> others = new ArrayList<>(outputs);
      others.remove(at);
      others.addAll(inputs);
      for (Path other : others) {
        if (output.startsWith(real(other))) {
          throw new PgleapException(
              "cannot write to \"%s\", since it is or lies in \"%s\""
                  .formatted(outputs.get(at), other),
              "give the output and each tablespace a folder of its own, outside the backups");
        }
      }
    }
  }

  /** With links resolved, as far as the path exists. */
  static Path real(Path path) throws IOException {
    Path absolute = path.toAbsolutePath();
    Path parent = absolute.getParent();
    return Files.exists(absolute) || parent == null
        ? absolute.toRealPath()
        : real(parent).resolve(absolute.getFileName()).normalize();
  }
}
