package dev.pgleap.io;

import dev.pgleap.api.PgleapException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Words the operating system's failures, for which Java often gives only a file name. */
public final class Failures {
  /** The words of pg_restore, which scripts may look for. */
  public static final String END_OF_FILE = "could not read from input file: end of file";

  private Failures() {}

  /** The cause alone, as {@code strerror} puts it. */
  public static String reason(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "No such file or directory";
    }
    if (failure instanceof AccessDeniedException) {
      return "Permission denied";
    }
    String text =
        failure instanceof FileSystemException named ? named.getReason() : failure.getMessage();
    return Objects.requireNonNullElse(text, failure.getClass().getSimpleName());
  }

  /** Waits for I/O on any thread, and throws its failure as this thread's own. */
  public static <T> T await(Future<T> work) throws IOException {
    try {
      return work.get();
    } catch (InterruptedException e) {
      throw interrupted();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    }
  }

  /** Throws, on this thread, what another thread caught. */
  public static void rethrow(@Nullable Throwable failure) throws IOException {
    if (failure instanceof IOException checked) {
      throw checked;
    }
    if (failure instanceof RuntimeException unchecked) {
      throw unchecked;
    }
    if (failure instanceof Error error) {
      throw error;
    }
  }

  /** Restores the thread's interrupt flag, and gives the failure to throw. */
  public static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException("interrupted");
  }

  public static PgleapException cancelled() {
    return new PgleapException("terminated by user", null);
  }
}
