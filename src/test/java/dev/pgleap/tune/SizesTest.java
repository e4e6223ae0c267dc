package dev.pgleap.tune;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizesTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0, 0",
    "4096, 4096, 4k",
    "4097B, 4097, 4097",
    "128k, 131072, 128k",
    "128kB, 131072, 128k",
    "128 KB, 131072, 128k",
    "1M, 1048576, 1M",
    "1MiB, 1048576, 1M",
    "3gb, 3221225472, 3G"
  })
  void readsAndWrites(String typed, long bytes, String shown) {
    assertThat(Sizes.parse(typed)).isEqualTo(bytes);
    assertThat(Sizes.format(bytes)).isEqualTo(shown);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "k", "-1", "1.5M", "1,024", "1X", "99999999999T"})
  void refuses(String typed) {
    assertThatIllegalArgumentException().isThrownBy(() -> Sizes.parse(typed));
  }
}
