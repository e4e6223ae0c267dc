package dev.pgleap.store.open;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.api.MessageListener;
import dev.pgleap.store.Location;
import dev.pgleap.store.Store;
import dev.pgleap.testing.ObjectServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocationsTest {
  @TempDir Path folder;

  @Test
  void walksALocalFolder() throws IOException {
    Path file = Files.writeString(Files.createDirectory(folder.resolve("a")).resolve("b"), "four");
    Location whole = Locations.find(folder.toString(), MessageListener.NONE);
    assertThat(whole.file()).isNull();
    assertThat(whole.folder().walk().stream().map(each -> each.path() + ' ' + each.size()))
        .containsExactlyInAnyOrder("a/ 0", "a/b 4");
    assertThat(Locations.find(file.toString(), MessageListener.NONE).file()).isEqualTo("b");
  }

  @Test
  void aUrlIsTheOnlyFileOfItsFolder() throws IOException {
    try (ObjectServer server = new ObjectServer(Files.writeString(folder.resolve("b"), "four"))) {
      Location url = Locations.find(server.url(), MessageListener.NONE);
      assertThat(url.folder().nameOf(url.file())).isEqualTo(server.name());
      assertThat(url.folder().walk()).extracting(Store.File::size).containsExactly(4L);
      assertThat(url.folder().size("other")).isEqualTo(Store.MISSING);
    }
  }
}
