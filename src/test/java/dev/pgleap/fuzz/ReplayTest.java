package dev.pgleap.fuzz;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each fuzz target on its seeds and saved findings, without Jazzer. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ReplayTest {
  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource("inputs")
  void holds(Method target, byte[] input, @TempDir Path folder) throws Throwable {
    Targets.run(target, input, folder);
  }

  static List<Arguments> inputs() throws IOException {
    List<Arguments> all = new ArrayList<>();
    for (Method target : Targets.byName().values()) {
      Named<Method> named = Named.of(target.getName(), target);
      Targets.inputs(target)
          .forEach((origin, input) -> all.add(Arguments.of(named, Named.of(origin, input))));
    }
    return all;
  }
}
