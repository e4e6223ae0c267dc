package dev.pgleap.format.directory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pgleap.api.ReadOptions;
import dev.pgleap.format.Container;
import dev.pgleap.format.Contents;
import dev.pgleap.format.TinyArchives;
import dev.pgleap.format.open.Opener;
import dev.pgleap.io.ByteSource;
import dev.pgleap.io.MemorySource;
import dev.pgleap.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A directory archive needs no file system. */
class OtherStoreTest {
  @ParameterizedTest
  @ValueSource(strings = {"none.dir", "gzip.dir", "zstd.dir"})
  void readsAsFromAFolder(String name) throws IOException {
    Map<String, byte[]> files = new HashMap<>();
    for (Path file : TinyArchives.files(TinyArchives.get(name))) {
      files.put(file.getFileName().toString(), Files.readAllBytes(file));
    }
    assertThat(Contents.readAll(open(files)))
        .isNotEmpty()
        .isEqualTo(Contents.readAll(Contents.open(TinyArchives.get(name))));
  }

  @Test
  void isDiagnosedAsAFolderIs() {
    assertThatThrownBy(() -> open(Map.of("backup_manifest", new byte[0])))
        .hasMessageContainingAll("\"bucket\"", "physical backup");
  }

  private static Container open(Map<String, byte[]> files) throws IOException {
    return new Opener(ReadOptions.defaults()).open(new InMemory("bucket", files));
  }

  private record InMemory(String name, Map<String, byte[]> files) implements Store {
    @Override
    public String nameOf(String file) {
      return name + "/" + file;
    }

    @Override
    public long size(String file) {
      return files.containsKey(file) ? files.get(file).length : MISSING;
    }

    @Override
    public ByteSource open(String file) {
      return new MemorySource(files.get(file), ByteSource.Access.REMOTE);
    }

    @Override
    public Stream<String> list() {
      return files.keySet().stream();
    }
  }
}
