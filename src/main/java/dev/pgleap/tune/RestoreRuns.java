package dev.pgleap.tune;

import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs that restore an archive. Closing it drops their database. */
public final class RestoreRuns implements Bench.Workload, Closeable {
  /**
   * What every run has in common.
   *
   * @param pgleap the words that start pgleap, with its options for every run
   * @param pgRestore the program to measure beside it, or null
   * @param files the archive's file or folder; null for a URL
   * @param listing the entries of those tables, for pg_restore, which reads names differently
   * @param server where to restore to; null to write a script to nowhere
   */
  public record Setup(
      List<String> pgleap,
      @Nullable Path pgRestore,
      String archive,
      @Nullable Path files,
      List<String> tables,
      Path listing,
      @Nullable ConnectionOptions server) {}

  private final Setup setup;
  private final @Nullable ScratchDatabase target;

  public RestoreRuns(Setup setup, MessageListener messages) throws IOException {
    this.setup = setup;
    target = setup.server() == null ? null : new ScratchDatabase(setup.server(), messages);
    if (target != null) {
      messages.report(Message.note("restoring into " + target.name() + ", dropped at the end"));
    }
  }

  @Override
  public Optional<String> reference() {
    return Optional.ofNullable(setup.pgRestore()).map(program -> "pg_restore");
  }

  @Override
  public List<Path> files() throws IOException {
    if (setup.files() == null) {
      return List.of();
    }
    try (Stream<Path> all = Files.walk(setup.files().toRealPath(), 1)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  @Override
  public List<String> prepare(BenchSetting setting) throws IOException {
    List<String> command = new ArrayList<>();
    if (setting.isReference()) {
      command.add(String.valueOf(setup.pgRestore()));
      if (!setup.tables().isEmpty()) {
        command.add("--use-list=" + setup.listing());
      }
    } else {
      command.addAll(setup.pgleap());
      command.addAll(Bench.PGLEAP_OPTIONS);
      setup.tables().forEach(table -> command.add("--table=" + table));
    }
    command.addAll(BenchSetting.arguments(setting.options()));
    if (target == null) {
      command.add("--file=-");
    } else {
      target.makeEmpty();
      // What belongs to the whole server is left out, so that nothing outlives the database.
      command.addAll(List.of("--no-owner", "--no-acl", "--no-subscriptions", "--no-tablespaces"));
      command.addAll(target.arguments());
    }
    command.addAll(List.of("--", setup.archive()));
    return command;
  }

  @Override
  public void close() throws IOException {
    if (target != null) {
      target.close();
    }
  }
}
