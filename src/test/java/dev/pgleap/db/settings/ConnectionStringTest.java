package dev.pgleap.db.settings;

import static dev.pgleap.db.Sessions.failure;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.api.PgleapException;
import java.net.URLEncoder;
import java.util.Map;
import java.util.StringJoiner;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionStringTest {
  private static final String AWKWARD = "ab1 \t\n'\"\\=&?%/:@,+#[]é語";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          `my db`                                  | {DBNAME=my db}
          ``                                       | {}
          ` host = h  dbname='a \\' b'user=u\\ v`  | {HOST=h, DBNAME=a ' b, USER=u v}
          port=1 port=2 user=''                    | {PORT=2, USER=}
          postgresql://                            | {}
          postgres://u:p+q@h:1/d%20b               | {HOST=h, PORT=1, DBNAME=d b, USER=u, PASSWORD=p+q}
          postgres://u:p@s?:s@h                    | {HOST=h, USER=u, PASSWORD=p@s?:s}
          postgres://me@org:p@ss@h/d               | {HOST=h, DBNAME=d, USER=me@org, PASSWORD=p@ss}
          postgres://h?user=me@org                 | {HOST=h, USER=me@org}
          postgres://h/a@b?options=-c%20a=b        | {HOST=h, DBNAME=a@b, OPTIONS=-c a=b}
          postgres://[::1]:1,h,:3                  | {HOST=::1,h,, PORT=1,,3}
          postgres://%2Frun%2Fpg/d?ssl=true        | {HOST=/run/pg, DBNAME=d, SSLMODE=require}
          postgres://a/d?host=b&dbname=e&          | {HOST=b, DBNAME=e}
          jdbc:postgresql:d                        | {HOST=localhost, DBNAME=d}
          jdbc:postgresql://h/d?user=a+b&ssl       | {HOST=h, DBNAME=d, USER=a b, SSLMODE=verify-full}
          jdbc:postgresql://h/?ApplicationName=x   | {HOST=h, APPLICATION_NAME=x}
          """)
  void reads(String text, String expected) throws PgleapException {
    assertThat(ConnectionString.parse(text)).hasToString(expected);
  }

  @Test
  void readsALongLoginOfCharactersOfMixedWidth() throws PgleapException {
    String name = "é😀".repeat(20_000);
    assertThat(ConnectionString.parse("postgres://%s:%1$s@h/d".formatted(name)))
        .containsEntry(Parameter.USER, name)
        .containsEntry(Parameter.PASSWORD, name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          hots=h password=SECRET                   | unknown parameter: "hots"
          host=h dbname                            | missing "=" after "dbname"
          password=my SECRET                       | the word at character 13
          password=my SECRET=1                     | the word at character 13
          password='SECRET                         | quote at character 10 is never closed
          postgress://u:SECRET@h/d                 | unknown scheme
          postgresql+psycopg://u:SECRET@h/d        | unknown scheme
          postgres:/u:SECRET@h/d                   | unknown scheme
          "postgres://u:SECRET@h/d"                | unknown scheme
          postgres://u:SECRET/x@h/d                | / as %2F
          postgres://u:123/SECRET@h/d              | / as %2F
          postgres://u:100%SECRET@h/d              | percent sign
          postgres://h?password=a&SECRET           | may be part of a password
          postgres://u:SECRET@h?pgbouncer=true     | unknown parameter "pgbouncer"
          jdbc:postgresql://h/d?socketFactory=x    | unknown parameter "socketFactory"
          """)
  void refusesWithoutShowingThePassword(String text, String expected) {
    assertThat(failure(() -> ConnectionString.parse(text)))
        .contains(expected)
        .doesNotContain("SECRET");
  }

  @Test
  void takesALongTokenAsThePassword() throws PgleapException {
    String token = "a?b".repeat(10_000);
    assertThat(ConnectionString.parse("postgres://u:" + token + "@h/d"))
        .containsEntry(Parameter.PASSWORD, token);
  }

  @Property(seed = "1", tries = 300)
  void readsBackAnyValuesInEachNotation(@ForAll("parameters") Map<Parameter, String> values)
      throws PgleapException {
    StringJoiner quoted = new StringJoiner(" ");
    StringJoiner escaped = new StringJoiner("\n");
    StringJoiner query = new StringJoiner("&", "postgresql://?", "");
    values.forEach(
        (parameter, value) -> {
          quoted.add(parameter.keyword() + " = '" + value.replaceAll("['\\\\]", "\\\\$0") + "'");
          escaped.add(parameter.keyword() + "=" + value.replaceAll("['\\\\\\s]", "\\\\$0"));
          query.add(parameter.keyword() + "=" + encode(value));
        });
    for (StringJoiner text : new StringJoiner[] {quoted, escaped, query}) {
      assertThat(ConnectionString.parse(text.toString())).isEqualTo(values);
    }
  }

  @Property(seed = "2", tries = 300)
  void readsBackAnyPartsOfAUri(@ForAll("text") String user, @ForAll("text") String password)
      throws PgleapException {
    String uri = "postgres://" + encode(user) + ":" + encode(password) + "@h/" + encode(user);
    assertThat(ConnectionString.parse(uri))
        .containsEntry(Parameter.USER, user)
        .containsEntry(Parameter.PASSWORD, password)
        .containsEntry(Parameter.DBNAME, user);
  }

  @Property(seed = "3", tries = 2000)
  void anUnescapedPasswordIsReadAsOneOrRefusedButNeverShown(
      @ForAll("text") String before, @ForAll("text") String after) {
    String password = before + "SECRET" + after;
    for (String text :
        new String[] {"password=" + password + " host=h", "postgres://u:" + password + "@h/d"}) {
      try {
        ConnectionString.parse(text)
            .forEach(
                (parameter, value) ->
                    assertThat(parameter.isSecret() ? "" : value).doesNotContain("SECRET"));
      } catch (PgleapException e) {
        assertThat(e).hasNoCause().hasMessageNotContaining("SECRET");
      }
    }
  }

  @Provide
  Arbitrary<String> text() {
    return Arbitraries.strings().withChars(AWKWARD).ofMinLength(1).ofMaxLength(8);
  }

  @Provide
  Arbitrary<Map<Parameter, String>> parameters() {
    return Arbitraries.maps(Arbitraries.of(Parameter.class), text()).ofMinSize(1).ofMaxSize(6);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
