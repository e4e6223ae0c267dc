package dev.pgleap.basebackup;

import dev.pgleap.api.CombineOptions;
import dev.pgleap.api.CorruptBackupException;
import dev.pgleap.api.PgleapException;
import dev.pgleap.io.Failures;
import dev.pgleap.progress.ProgressMeter;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.IOUtils;

/**
 * Combines a chain, from its newest backup to its oldest. A tar is one pass. Plain backups that
 * follow each other share a pass, so that each file is written in order from all of them.
 */
public final class Combiner {
  /** Each job keeps a file and a buffer open for each backup of a pass. */
  static final int MOST_IN_PASS = 8;

  private final OutputTree tree;
  private final Backup newest;

  /** The files that need older backups, by their path in the output. */
  private Map<String, Rebuild> unfinished = new ConcurrentHashMap<>();

  private Combiner(OutputTree tree, Backup newest) {
    this.tree = tree;
    this.newest = newest;
  }

  public static void combine(
      List<BackupLocation> locations, Path output, CombineOptions options, Run run)
      throws IOException {
    List<Backup> backups = BackupLocation.openAll(locations, run);
    checkFit(backups);
    Chain.checkOrder(backups);
    Backup newest = backups.get(backups.size() - 1);
    if (newest instanceof PlainBackup) {
      requireManifest(newest, options);
    }
    try (ProgressMeter meter = run.meter(backups);
        OutputTree tree = new OutputTree(output, backups, options)) {
      tree.create(backups);
      new Combiner(tree, newest).readAll(backups, meter);
      checkFit(backups);
      requireManifest(newest, options);
      if (!options.dryRun()) {
        meter.show(0, () -> "syncing");
        if (options.manifest()) {
          tree.writeManifest(newest.manifest().orElseThrow());
        }
        tree.publish();
      }
    } catch (PgleapException | InterruptedIOException worded) {
      throw worded;
    } catch (IOException e) {
      String file = e instanceof FileSystemException named ? named.getFile() : output.toString();
      throw new PgleapException(
          "could not write \"" + file + "\": " + Failures.reason(e),
          "name folders that you can write to and that have room",
          e);
    }
  }

  private static void checkFit(List<Backup> backups) throws CorruptBackupException {
    Chain.checkCluster(backups);
    for (Backup backup : backups) {
      Chain.checkManifestBelongs(backup);
      if (backups.size() > 1 && !backup.control().map(ControlFile::usualBlocks).orElse(true)) {
        throw backup.unfit(
            "its server was built with an unusual block or segment size",
            "use the pg_combinebackup of that build");
      }
    }
  }

  private static void requireManifest(Backup newest, CombineOptions options)
      throws CorruptBackupException {
    if (options.manifest() && newest.manifest().isEmpty()) {
      throw newest.unfit(
          "it has no backup_manifest, from which a new one would take its WAL ranges",
          "give --no-manifest");
    }
  }

  private void readAll(List<Backup> backups, ProgressMeter meter) throws IOException {
    newest.audit.useWal(Audit.WalUse.REQUIRED);
    Deque<Backup> left = new ArrayDeque<>(backups);
    for (Backup leader; (leader = left.pollLast()) != null; ) {
      List<PlainBackup> followers = new ArrayList<>();
      while (leader instanceof PlainBackup
          && followers.size() + 1 < MOST_IN_PASS
          && left.peekLast() instanceof PlainBackup older) {
        followers.add(older);
        left.removeLast();
      }
      String name = leader.name;
      meter.show(0, () -> name);
      pass(leader, followers);
      meter.countDone(1 + followers.size());
    }
    for (String path : unfinished.keySet()) {
      throw backups
          .get(0)
          .damaged(Names.incremental(path), "a full backup cannot hold an incremental file");
    }
  }

  private void pass(Backup leader, List<PlainBackup> followers) throws IOException {
    Map<String, Rebuild> waiting = unfinished;
    unfinished = new ConcurrentHashMap<>();
    boolean decides = leader.equals(newest);
    leader.scan(
        new Backup.Visitor() {
          @Override
          public void directory(String path) throws IOException {
            if (decides) {
              tree.directory(path);
            }
          }

          @Override
          public void file(BackupFile file) throws IOException {
            Rebuild rebuild =
                decides && file.isIncremental()
                    ? new Rebuild(tree, file)
                    : waiting.remove(Names.whole(file.path));
            if (rebuild != null) {
              fill(rebuild, file, followers);
            } else if (decides) {
              copy(file);
            } else {
              file.finish();
            }
          }
        });
    leader.audit.finish();
    for (String path : waiting.keySet()) {
      throw Chain.lacksAncestor(leader, path);
    }
    for (Backup follower : followers) {
      follower.audit.finish();
    }
  }

  private void fill(Rebuild rebuild, BackupFile first, List<PlainBackup> followers)
      throws IOException {
    String path = Names.whole(first.path);
    List<BackupFile> versions = new ArrayList<>(List.of(first));
    BackupFile oldest = first;
    try {
      for (int at = 0; at < followers.size() && oldest.isIncremental(); at++) {
        PlainBackup older = followers.get(at);
        BackupFile whole = older.find(path);
        oldest = whole != null ? whole : older.find(Names.incremental(path));
        if (oldest == null) {
          throw Chain.lacksAncestor(older, path);
        }
        versions.add(oldest);
      }
      rebuild.fill(versions);
    } finally {
      IOUtils.close(versions.toArray(Closeable[]::new));
    }
    if (oldest.isIncremental()) {
      unfinished.put(path, rebuild);
    }
  }

  private void copy(BackupFile file) throws IOException {
    switch (file.path) {
      // A server would link the tablespaces by it, to the original server's folders.
      case Names.TABLESPACE_MAP -> file.check();
      case Names.LABEL -> {
        file.check();
        byte[] label = newest.label().asFull();
        new CombinedFile(tree, file.path, label.length).write(label);
      }
      default -> new CombinedFile(tree, file.path, file.size).copy(file);
    }
  }
}
