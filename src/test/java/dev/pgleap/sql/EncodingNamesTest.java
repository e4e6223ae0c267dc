package dev.pgleap.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.testing.Database;
import dev.pgleap.testing.Fixtures;
import dev.pgleap.testing.Pgleap;
import dev.pgleap.testing.Postgres;
import dev.pgleap.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EncodingNamesTest {
  @Test
  void knowsTheNamesThatTheServerKnows() {
    Database db = Server.shared().newDatabase();
    String official =
        "SELECT string_agg(pg_encoding_to_char(n), ' ') FROM generate_series(0, 41) n";
    List<String> names = new ArrayList<>(List.of(db.value(official).split(" ", -1)));
    String others = "UNICODE utf-8 WIN ALT KOI8 koi8-r ABC TCVN TCVN5712 VSCII MSKANJI Shift_JIS";
    names.addAll(List.of((others + " WINDOWS UTF16 UTF9 ASCII").split(" ", -1)));
    for (int number = 1; number < 1300; number++) {
      names.addAll(List.of("WIN" + number, "windows-" + number, "ISO-8859-" + number));
    }
    String judged =
        db.value(
            "SELECT string_agg(pg_encoding_to_char(pg_char_to_encoding(name)), ',' ORDER BY place)"
                + " FROM unnest('{%s}'::name[]) WITH ORDINALITY AS given(name, place)"
                    .formatted(String.join(",", names)));

    assertThat(names)
        .map(name -> EncodingNames.official(name).orElse(""))
        .containsExactly(judged.split(",", -1));
  }

  @Test
  void anArchiveThatSaysUnicodeIsUtf8(@TempDir Path folder) throws IOException {
    Path original = Fixtures.archive("small-none-piped.dump");
    String bytes = Files.readString(original, ISO_8859_1);
    // Both statements have one length, so the length that precedes them holds.
    String renamed = bytes.replace("client_encoding = 'UTF8';\n", "client_encoding='UNICODE';");
    assertThat(renamed).isNotEqualTo(bytes).hasSameSizeAs(bytes);
    Path old = Files.writeString(folder.resolve("old.dump"), renamed, ISO_8859_1);

    List<Object> script = List.of("--restrict-key=k", "-t", "customers", "-f", "-", old);
    assertThat(Pgleap.run(script).succeeded().out())
        .isEqualTo(Postgres.current().command("pg_restore", script).run().succeeded().out());
    assertThat(Pgleap.run("extract", "-t", "customers", old).succeeded().out())
        .isEqualTo(Pgleap.run("extract", "-t", "customers", original).succeeded().out());
  }
}
