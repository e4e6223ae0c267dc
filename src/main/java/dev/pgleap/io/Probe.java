package dev.pgleap.io;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;

/**
 * The settings that {@code pgleap probe} found best for one device: see formats/probe.md.
 *
 * @param skipDistance the longest gap that one reader crosses sooner by reading than by seeking
 */
public record Probe(
    long skipDistance, boolean prefetch, boolean directIo, int concurrency, int combineLimit) {
  private static final String VERSION = "1";

  public Probe {
    boolean sized = combineLimit >= 512 && combineLimit <= 16 << 20;
    if (skipDistance < 0 || concurrency < 1 || concurrency > 256 || !sized) {
      throw new IllegalArgumentException("a setting is out of range");
    }
  }

  /** What was saved for the device that holds a file. Only speed depends on it, so none fails. */
  public static Optional<Probe> load(Path cache, Path onDevice) {
    try {
      String device = deviceOf(onDevice);
      Properties saved = new Properties();
      try (InputStream in = Files.newInputStream(fileFor(cache, device))) {
        saved.load(in);
      }
      if (!VERSION.equals(saved.getProperty("version"))
          || !device.equals(saved.getProperty("device"))) {
        return Optional.empty();
      }
      return Optional.of(
          new Probe(
              Long.parseLong(saved.getProperty("skip_distance")),
              Boolean.parseBoolean(saved.getProperty("prefetch")),
              Boolean.parseBoolean(saved.getProperty("direct_io")),
              Integer.parseInt(saved.getProperty("io_concurrency")),
              Integer.parseInt(saved.getProperty("io_combine_limit"))));
    } catch (IOException | IllegalArgumentException missingOrDamaged) {
      return Optional.empty();
    }
  }

  /** Saves this for the device that holds a file, and returns where. */
  public Path save(Path cache, Path onDevice) throws IOException {
    String device = deviceOf(onDevice);
    Properties saved = new Properties();
    saved.setProperty("version", VERSION);
    saved.setProperty("device", device);
    saved.setProperty("skip_distance", Long.toString(skipDistance));
    saved.setProperty("prefetch", Boolean.toString(prefetch));
    saved.setProperty("direct_io", Boolean.toString(directIo));
    saved.setProperty("io_concurrency", Integer.toString(concurrency));
    saved.setProperty("io_combine_limit", Integer.toString(combineLimit));
    Files.createDirectories(cache);
    Path file = fileFor(cache, device);
    WholeFile.write(
        file, (channel, path) -> saved.store(Channels.newOutputStream(channel), "pgleap probe"));
    return file;
  }

  /** Names the file system that holds a file, in a way that outlasts a reboot. */
  public static String deviceOf(Path file) throws IOException {
    FileStore store = Files.getFileStore(file);
    return store + " " + store.type();
  }

  private static Path fileFor(Path cache, String device) {
    return cache.resolve("probe-" + Integer.toHexString(device.hashCode()) + ".properties");
  }
}
