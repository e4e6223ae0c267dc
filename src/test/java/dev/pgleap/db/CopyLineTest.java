package dev.pgleap.db;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CopyLineTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "COPY t2, line %d, column c3: \"4\"",
        "PL/pgSQL function f(integer) line 9 at RAISE\nCOPY t2, line %d",
        "COPY t2, Zeile %d",
        "t2のCOPY、行 %d、列 c3",
        "t2 복사, %d번째 줄"
      })
  void isFoundAndMovedInEachLanguage(String context) {
    String text = "ERROR:  no number: \"COPY x, line 8\"\nCONTEXT:  " + context + "\n";
    SqlError error = new SqlError(text.formatted(51), "22P02");
    assertThat(error.copyLine()).hasValue(51);
    assertThat(error.afterCopyLines(1000)).hasMessage(text.formatted(1051));
  }
}
