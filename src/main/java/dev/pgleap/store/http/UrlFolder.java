package dev.pgleap.store.http;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.io.ByteSource;
import dev.pgleap.store.Location;
import dev.pgleap.store.Store;
import java.io.IOException;
import java.net.URI;
import java.util.stream.Stream;

/** The object at a URL as the only file of a folder, since a signature is good for no other. */
public final class UrlFolder implements Store {
  private final URI url;
  private final MessageListener messages;
  private final String folder;
  private final String only;

  private UrlFolder(URI url, MessageListener messages) {
    this.url = url;
    this.messages = messages;
    String name = Urls.display(url);
    folder = name.substring(0, name.lastIndexOf('/'));
    only = name.substring(folder.length() + 1);
  }

  public static Location around(URI url, MessageListener messages) throws PgleapException {
    Urls.toRequest(url); // Refuses a bad URL before any message can name it.
    UrlFolder folder = new UrlFolder(url, messages);
    return new Location(folder, folder.only);
  }

  @Override
  public String name() {
    return folder;
  }

  @Override
  public String nameOf(String file) {
    return folder + '/' + file;
  }

  /** Is 0 if the server has no ranges. */
  @Override
  public long size(String file) throws IOException {
    if (!file.equals(only)) {
      return MISSING;
    }
    try (ByteSource source = open(file)) {
      return Math.max(0, source.size());
    }
  }

  @Override
  public ByteSource open(String file) throws IOException {
    if (!file.equals(only)) {
      throw new PgleapException(
          "cannot read " + nameOf(file) + " through another file's URL", "use an s3:// name");
    }
    return HttpSource.open(url, messages);
  }

  @Override
  public Stream<String> list() {
    return Stream.of(only);
  }
}
