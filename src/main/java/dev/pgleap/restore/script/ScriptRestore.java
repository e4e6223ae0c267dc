package dev.pgleap.restore.script;

import static dev.pgleap.restore.script.Comments.oneLine;

import dev.pgleap.api.MessageListener;
import dev.pgleap.format.Container;
import dev.pgleap.format.ReadPurpose;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.progress.Observers;
import dev.pgleap.progress.Stop;
import dev.pgleap.restore.Activity;
import dev.pgleap.restore.ArchiveData;
import dev.pgleap.restore.EntryWriter;
import dev.pgleap.toc.Header;
import dev.pgleap.toc.WallClock;
import java.io.IOException;
import java.io.OutputStream;
import java.security.SecureRandom;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a plan as the psql script that pg_restore 18 would write. */
public final class ScriptRestore {
  private static final String KEY_CHARACTERS =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  private static final int KEY_LENGTH = 63;

  private final Plan plan;
  private final ScriptOutput out;
  private final boolean verbose;
  private final String restrictKey;

  /** A null key stands for a random one. */
  public ScriptRestore(
      Plan plan, boolean verbose, @Nullable String restrictKey, OutputStream stream) {
    this.plan = plan;
    this.verbose = verbose;
    this.restrictKey = restrictKey == null ? randomKey() : restrictKey;
    out = new ScriptOutput(stream);
  }

  public void write(Container container, Observers observers) throws IOException {
    MessageListener messages = observers.messages();
    ArchiveData data = new ArchiveData(container, plan, ReadPurpose.OUTPUT, messages);
    Stop stop = new Stop(observers);
    ScriptSink sink = new ScriptSink(plan, data, stop, out, verbose, restrictKey);
    EntryWriter writer =
        new EntryWriter(plan, sink, messages, plan.settings().transactions().size());
    try (data;
        sink;
        Activity activity = new Activity(plan, data, observers)) {
      writeOpening();
      writer.start();
      for (Step drop : plan.drops()) {
        writer.write(drop);
      }
      writer.sessionState().forgetSchema();
      for (Step step : plan.steps()) {
        stop.check();
        activity.run(0, step, () -> writer.write(step));
      }
      data.finish();
      writer.finish();
      writeClosing();
    } finally {
      out.flush();
    }
    data.conclude(0, null);
  }

  private void writeOpening() throws IOException {
    Header header = plan.toc().header();
    out.write("--\n-- PostgreSQL database dump\n--\n\n\\restrict " + restrictKey + "\n\n");
    if (header.serverVersion() != null) {
      out.write("-- Dumped from database version " + oneLine(header.serverVersion(), "") + '\n');
    }
    if (header.dumpVersion() != null) {
      out.write("-- Dumped by pg_dump version " + oneLine(header.dumpVersion(), "") + '\n');
    }
    out.write("\n");
    if (verbose) {
      out.write("-- Started on " + Comments.time(header.created()) + "\n\n");
    }
  }

  private void writeClosing() throws IOException {
    if (verbose) {
      WallClock clock = new WallClock(LocalDateTime.now(ZoneId.systemDefault()), -1);
      out.write("-- Completed on " + Comments.time(clock) + "\n\n");
    }
    out.write("--\n-- PostgreSQL database dump complete\n--\n\n");
    out.write("\\unrestrict " + restrictKey + "\n\n");
  }

  private static String randomKey() {
    return new SecureRandom()
        .ints(KEY_LENGTH, 0, KEY_CHARACTERS.length())
        .mapToObj(index -> KEY_CHARACTERS.substring(index, index + 1))
        .collect(Collectors.joining());
  }
}
