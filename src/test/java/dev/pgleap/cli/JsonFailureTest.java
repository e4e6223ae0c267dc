package dev.pgleap.cli;

import static dev.pgleap.testing.ObjectServer.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.ObjectServer;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A command that fails under {@code --json} still prints exactly one object. */
class JsonFailureTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"verify", "inspect"})
  void whatCannotBeOpenedGivesItsError(String command) throws IOException {
    Path text = Files.writeString(folder.resolve("notes"), "no archive at all\n".repeat(99));
    try (ObjectServer server = new ObjectServer(text).with(sent -> sent.fail(404, ""))) {
      for (Object input :
          List.of(text, folder, folder.resolve("absent"), "-", server.url(), cut(900))) {
        Result result = Pgleap.run(command, "--json", input);
        Map<String, String> fields = onlyObject(result);
        assertThat(result.err()).contains(fields.get("error")).doesNotContain(SECRET);
        assertThat(fields).containsKey("hint");
        assertThat(fields.get("intact")).isEqualTo(command.equals("verify") ? "false" : null);
      }
    }
  }

  @Test
  void aProbeGivesItsError() throws IOException {
    assertThat(onlyObject(Pgleap.run("probe", "--json", folder.resolve("absent"))).get("error"))
        .contains("not an existing");
  }

  @Test
  void aFailureAfterTheResultAddsNoSecondObject() throws IOException {
    assertThat(onlyObject(Pgleap.run("inspect", "--json", cut(-1000)))).containsKey("tables");
  }

  private Path cut(int length) throws IOException {
    byte[] bytes = Files.readAllBytes(Fixtures.archive("small-none-piped.dump"));
    return Files.write(
        folder.resolve("cut"), Arrays.copyOf(bytes, Math.floorMod(length, bytes.length)));
  }

  private static Map<String, String> onlyObject(Result result) throws IOException {
    Map<String, String> fields = new HashMap<>();
    try (JsonParser json = new JsonFactory().createParser(result.exited(1).out())) {
      assertThat(json.nextToken()).isEqualTo(JsonToken.START_OBJECT);
      for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
        json.nextToken();
        fields.put(key, json.getText());
        json.skipChildren();
      }
      assertThat(json.nextToken()).isNull();
    }
    return fields;
  }
}
