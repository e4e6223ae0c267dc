package dev.pgleap.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.pgleap.testing.Command;
import dev.pgleap.testing.Fixtures;
import java.io.File;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Runs {@link BorrowedConnectionTest} again on the oldest line of pgjdbc that pgleap supports. */
class OldDriverTest {
  private static final String VERSION = "42.2.29";

  @TestFactory
  Stream<DynamicTest> borrowsFromTheOldDriver() throws Exception {
    List<URL> path = new ArrayList<>(List.of(oldDriver().toUri().toURL()));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!new File(entry).getName().startsWith("postgresql-")) {
        path.add(Path.of(entry).toUri().toURL());
      }
    }
    // Left open, since the server that it starts is stopped when the JVM ends.
    ClassLoader loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    Driver driver =
        (Driver) loader.loadClass("org.postgresql.Driver").getConstructor().newInstance();
    assertThat(driver.getMinorVersion()).isEqualTo(2);

    Class<?> tests = loader.loadClass(BorrowedConnectionTest.class.getName());
    return Stream.of(BorrowedConnectionTest.class.getDeclaredMethods())
        .filter(method -> method.isAnnotationPresent(Test.class))
        .map(method -> dynamicTest(method.getName(), () -> run(tests, method.getName())));
  }

  private static void run(Class<?> tests, String test) throws ReflectiveOperationException {
    Constructor<?> constructor = tests.getDeclaredConstructor();
    constructor.setAccessible(true);
    Object instance = constructor.newInstance();
    for (String name : List.of("openPool", test, "closePool")) {
      Method method = tests.getDeclaredMethod(name);
      method.setAccessible(true);
      method.invoke(instance);
    }
  }

  private static Path oldDriver() {
    Path jar = Fixtures.ROOT.resolve("target/old-driver/postgresql-" + VERSION + ".jar");
    if (!Files.exists(jar)) {
      Command.of("mvn", "-B", "-q", "dependency:copy", "-DoutputDirectory=" + jar.getParent())
          .with("-Dartifact=org.postgresql:postgresql:" + VERSION)
          .directory(Fixtures.ROOT)
          .run()
          .succeeded();
    }
    return jar;
  }
}
