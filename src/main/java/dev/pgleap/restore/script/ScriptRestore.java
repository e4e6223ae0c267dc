package dev.pgleap.restore.script;

import static dev.pgleap.restore.script.Comments.oneLine;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.format.Container;
import dev.pgleap.format.custom.locate.Purpose;
import dev.pgleap.plan.Plan;
import dev.pgleap.plan.Step;
import dev.pgleap.restore.Activity;
import dev.pgleap.restore.ArchiveData;
import dev.pgleap.restore.EntryWriter;
import dev.pgleap.restore.Stop;
import dev.pgleap.toc.Header;
import dev.pgleap.toc.TocEntry;
import dev.pgleap.toc.WallClock;
import java.io.IOException;
import java.io.OutputStream;
import java.security.SecureRandom;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.stream.Collectors;

/** Writes a plan as the psql script that pg_restore 18 would write. */
public final class ScriptRestore {
  private static final String KEY_CHARACTERS =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  private static final int KEY_LENGTH = 63;

  private final Plan plan;
  private final ScriptOutput out;
  private final String restrictKey;

  private ScriptRestore(Plan plan, OutputStream stream) {
    this.plan = plan;
    out = new ScriptOutput(stream);
    restrictKey = plan.options().restrictKey().orElseGet(ScriptRestore::randomKey);
  }

  public static void write(
      Container container, Plan plan, OutputStream stream, MessageListener messages)
      throws IOException {
    ArchiveData data = new ArchiveData(container, plan, Purpose.OUTPUT, messages);
    new ScriptRestore(plan, stream).write(container, data, messages);
    data.conclude(0, null);
  }

  private void write(Container container, ArchiveData data, MessageListener messages)
      throws IOException {
    ScriptSink sink = new ScriptSink(plan, container, data, out, restrictKey);
    EntryWriter writer = new EntryWriter(plan, sink, messages, plan.options().transactionSize());
    try (Activity activity = new Activity(plan, container, 1)) {
      writeOpening();
      writer.start();
      for (TocEntry entry : plan.drops()) {
        writer.drop(entry);
      }
      writer.switches().forgetSchema();
      for (Step step : plan.steps()) {
        Stop.checkCancellation(plan.options());
        activity.run(0, step, () -> writer.restore(step));
      }
      data.finish();
      writer.finish();
      writeClosing();
    } finally {
      out.flush();
    }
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
    if (plan.has(RestoreFlag.VERBOSE)) {
      out.write("-- Started on " + Comments.time(header.created()) + "\n\n");
    }
  }

  private void writeClosing() throws IOException {
    if (plan.has(RestoreFlag.VERBOSE)) {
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
