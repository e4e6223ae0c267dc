package dev.pgleap.io;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.function.IOSupplier;

/** A small file that goes with an archive, such as its index, wherever it lies. */
public record SideFile(String name, IOSupplier<InputStream> contents) {
  public static SideFile of(Path path) {
    return new SideFile(path.toString(), () -> Files.newInputStream(path));
  }
}
