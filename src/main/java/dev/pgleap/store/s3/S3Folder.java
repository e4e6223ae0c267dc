package dev.pgleap.store.s3;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.io.ByteSource;
import dev.pgleap.store.Location;
import dev.pgleap.store.Store;
import dev.pgleap.store.http.HttpSource;
import dev.pgleap.store.http.Refused;
import dev.pgleap.store.http.Signer;
import dev.pgleap.store.s3.ListingPage.Item;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a bucket under one prefix. The first few files are looked up one by one, so that a
 * single table costs few requests; after that the folder is listed once. A file is read in the
 * version that was listed.
 */
public final class S3Folder implements Store {
  private static final Pattern NAME = Pattern.compile("(?is)s3://([\\w.-]+)(?:/(.*))?");
  private static final int SINGLE_LOOKUPS = 4;

  /** A folder with more files, as large objects make, is looked up in parts. */
  private static final int MOST_KEPT = 100_000;

  private final Bucket bucket;
  private final String prefix;
  private final MessageListener messages;

  /** The files by name, of which all are here that start with one of the {@link #stems}. */
  private final Map<String, Item> known = new HashMap<>();

  private final Set<String> stems = new HashSet<>();
  private int lookups;
  private boolean tooLarge;

  /** Cleared if the credentials may only get objects. */
  private volatile boolean listable = true;

  /** The source by which {@link #find} saw that a name is a file's, until that is opened. */
  private final Map<String, ByteSource> opened = new ConcurrentHashMap<>();

  private S3Folder(Bucket bucket, String prefix, MessageListener messages) {
    this.bucket = bucket;
    this.prefix = prefix;
    this.messages = messages;
  }

  /** Takes {@code s3://BUCKET/KEY}, where the key is literal, and names an object or a folder. */
  public static Location find(String name, MessageListener messages) throws IOException {
    Matcher parts = NAME.matcher(name);
    if (!parts.matches()) {
      // Not quoted, since people put keys into such names.
      throw new PgleapException(
          "invalid s3:// name", "write s3://BUCKET/KEY, and give credentials in AWS's variables");
    }
    Bucket bucket = new Bucket(parts.group(1), Aws.ofProcess());
    String key = Objects.toString(parts.group(2), "");
    int slash = key.lastIndexOf('/') + 1;
    S3Folder parent = new S3Folder(bucket, key.substring(0, slash), messages);
    if (slash == key.length()) {
      return new Location(parent, null);
    }
    String file = key.substring(slash);
    S3Folder folder = new S3Folder(bucket, key + '/', messages);
    try {
      ByteSource source = HttpSource.open(bucket.object(key), messages);
      // Some stores keep an empty object for each folder.
      if (source.size() <= 0 && folder.exists()) {
        source.close();
        return new Location(folder, null);
      }
      parent.opened.put(file, source);
      return new Location(parent, file);
    } catch (Refused refusal) {
      if (refusal.mayBeAbsent() && folder.exists()) {
        return new Location(folder, null);
      }
      throw refusal;
    }
  }

  @Override
  public String name() {
    return nameOf("").replaceFirst("/$", "");
  }

  @Override
  public String nameOf(String file) {
    return bucket.nameOf(prefix + file);
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public long size(String file) throws IOException {
    Item item = lookUp(file);
    return item == null ? MISSING : item.size();
  }

  @Override
  public ByteSource open(String file) throws IOException {
    ByteSource source = opened.remove(file);
    if (source != null) {
      return source;
    }
    Item item = lookUp(file);
    return item == null ? HttpSource.open(bucket.object(prefix + file), messages) : open(item);
  }

  @Override
  public ByteSource openInOrder(String file) throws IOException {
    ByteSource source = open(file);
    return source instanceof HttpSource ranged ? ranged.inOneRequest() : source;
  }

  @Override
  public Stream<String> list() throws IOException {
    List<String> names = new ArrayList<>();
    forPages(
        "",
        true,
        page -> {
          page.objects().forEach(item -> names.add(relative(item.key())));
          page.folders().forEach(folder -> names.add(relative(folder).replaceFirst("/$", "")));
          return true;
        });
    return names.stream().filter(name -> !name.isEmpty());
  }

  @Override
  public List<File> walk() throws IOException {
    List<File> files = new ArrayList<>();
    forPages(
        "",
        false,
        page -> {
          for (Item item : page.objects()) {
            files.add(new File(relative(item.key()), item.size(), () -> open(item)));
          }
          return true;
        });
    files.removeIf(file -> file.path().isEmpty());
    return files;
  }

  private ByteSource open(Item item) throws IOException {
    return HttpSource.open(bucket.object(item.key()), item.size(), item.etag(), messages);
  }

  private String relative(String key) {
    return key.startsWith(prefix) ? key.substring(prefix.length()) : "";
  }

  /** Without the right to list, only a directory archive can be told, by its table of contents. */
  private boolean exists() throws IOException {
    try {
      ListingPage page = page("", true, null);
      if (page.next() == null) {
        keep("", page.objects());
      }
      return !page.objects().isEmpty() || !page.folders().isEmpty() || page.next() != null;
    } catch (Refused refusal) {
      stopListingAfter(refusal);
      return lookUp("toc.dat") != null;
    }
  }

  private @Nullable Item lookUp(String file) throws IOException {
    if (listable) {
      try {
        return lookUpInListing(file);
      } catch (Refused refusal) {
        stopListingAfter(refusal);
      }
    }
    return probe(file);
  }

  private void stopListingAfter(Refused refusal) throws Refused {
    if (!refusal.mayBeAbsent()) {
      throw refusal;
    }
    listable = false;
  }

  private synchronized @Nullable Item lookUpInListing(String file) throws IOException {
    if (!isCovered(file) && ++lookups > SINGLE_LOOKUPS && !tooLarge) {
      tooLarge = !listStem("");
    }
    if (!isCovered(file)) {
      // Up to the first dot, so that one answer covers every suffix for compression.
      String stem = file.substring(0, file.indexOf('.') + 1);
      boolean widen = tooLarge && stem.length() > 8;
      if (!listStem(widen ? stem.substring(0, stem.length() - 3) : stem.isEmpty() ? file : stem)) {
        return probe(file);
      }
    }
    return known.get(file);
  }

  private boolean isCovered(String file) {
    return IntStream.rangeClosed(0, file.length())
        .anyMatch(end -> stems.contains(file.substring(0, end)));
  }

  /** Returns false if there are too many such files to keep. */
  private boolean listStem(String stem) throws IOException {
    List<Item> items = new ArrayList<>();
    forPages(
        stem,
        true,
        page -> {
          items.addAll(page.objects());
          return items.size() <= MOST_KEPT;
        });
    if (items.size() > MOST_KEPT) {
      return false;
    }
    keep(stem, items);
    return true;
  }

  private synchronized void keep(String stem, List<Item> items) {
    if (known.size() + stems.size() > MOST_KEPT) {
      known.clear();
      stems.clear();
    }
    items.forEach(item -> known.putIfAbsent(relative(item.key()), item));
    stems.add(stem);
  }

  private @Nullable Item probe(String file) throws IOException {
    try {
      return new Item(prefix + file, HttpSource.sizeOf(bucket.object(prefix + file), messages), "");
    } catch (Refused refusal) {
      if (refusal.mayBeAbsent()) {
        return null;
      }
      throw refusal;
    }
  }

  /** Goes on while the reader returns true. */
  private void forPages(String stem, boolean flat, Predicate<ListingPage> reader)
      throws IOException {
    Set<String> tokens = new HashSet<>();
    ListingPage page = page(stem, flat, null);
    while (reader.test(page) && page.next() != null) {
      if (!tokens.add(page.next())) {
        throw new PgleapException(
            "the listing of " + name() + " repeats itself", "copy the files to a local folder");
      }
      page = page(stem, flat, page.next());
    }
  }

  private ListingPage page(String stem, boolean flat, @Nullable String token) throws IOException {
    Signer request = bucket.listing(prefix + stem, flat, token);
    return ListingPage.parse(HttpSource.fetch(request, messages), request.name());
  }
}
