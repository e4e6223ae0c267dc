package dev.pgleap.testing;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** A started process whose output is being collected. Closing it kills it. */
public final class Running implements AutoCloseable {
  private final String command;
  private final Process process;
  private final Duration timeout;
  private final Future<byte[]> stdout;
  private final Future<byte[]> stderr;

  Running(String command, Process process, byte[] input, Duration timeout) {
    this.command = command;
    this.process = process;
    this.timeout = timeout;
    stdout = inBackground(process.getInputStream()::readAllBytes);
    stderr = inBackground(process.getErrorStream()::readAllBytes);
    Thread feeder = new Thread(() -> feed(process, input));
    feeder.setDaemon(true);
    feeder.start();
  }

  /** Sends a signal by its name, such as {@code INT} or {@code KILL}. */
  public void signal(String name) {
    Command.bash("kill -s \"$1\" \"$2\"", name, process.pid()).run().succeeded();
  }

  public Result await() {
    try {
      if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
        close();
        throw new AssertionError(command + " did not end within " + timeout);
      }
      return new Result(command, process.exitValue(), stdout.get(), stderr.get());
    } catch (InterruptedException | ExecutionException e) {
      close();
      throw new AssertionError("could not wait for " + command, e);
    }
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.toHandle().destroyForcibly();
  }

  private static void feed(Process process, byte[] input) {
    try (OutputStream stdin = process.getOutputStream()) {
      stdin.write(input);
    } catch (IOException ignored) {
      // A program may exit without reading all of its input.
    }
  }

  private static Future<byte[]> inBackground(Callable<byte[]> work) {
    FutureTask<byte[]> task = new FutureTask<>(work);
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return task;
  }
}
