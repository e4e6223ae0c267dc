package dev.pgleap.store.open;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.store.LocalFolder;
import dev.pgleap.store.Location;
import dev.pgleap.store.http.HttpSource;
import dev.pgleap.store.http.UrlFolder;
import dev.pgleap.store.s3.S3Folder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Tells the kinds of names apart. */
public final class Locations {
  private Locations() {}

  public static boolean isS3(String name) {
    return name.regionMatches(true, 0, "s3://", 0, 5);
  }

  public static boolean isRemote(String name) {
    return isS3(name) || HttpSource.isUrl(name);
  }

  /** A local file need not exist. The folder of an http or https URL holds that one file. */
  public static Location find(String name, MessageListener messages) throws IOException {
    if (isS3(name)) {
      try {
        return S3Folder.find(name, messages);
      } catch (NoClassDefFoundError e) {
        throw new PgleapException(
            "s3:// needs the AWS SDK, which is not on the class path",
            "add the dependency software.amazon.awssdk:auth",
            e);
      }
    }
    if (HttpSource.isUrl(name)) {
      return UrlFolder.around(HttpSource.parse(name), messages);
    }
    Path path = Path.of(name);
    return Files.isDirectory(path)
        ? new Location(new LocalFolder(path), null)
        : new Location(
            new LocalFolder(path.resolveSibling("")), String.valueOf(path.getFileName()));
  }
}
