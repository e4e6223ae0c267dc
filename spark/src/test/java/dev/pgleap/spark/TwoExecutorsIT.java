package dev.pgleap.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The same with two executor processes, which get the jar as a cluster's would. */
@Tag("slow")
class TwoExecutorsIT extends PgleapSourceIT {
  /** The workers start executors from an installation, which is made of the test's own jars. */
  @Override
  SparkSession.Builder master(SparkSession.Builder builder) throws IOException {
    Path jars = Files.createDirectories(Path.of(System.getenv("SPARK_HOME"), "jars"));
    for (File stale : jars.toFile().listFiles()) {
      Files.delete(stale.toPath());
    }
    int count = 0;
    for (String jar : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (jar.endsWith(".jar") && !jar.endsWith("pgleap-spark.jar")) {
        Files.createSymbolicLink(jars.resolve(count++ + ".jar"), Path.of(jar));
      }
    }
    return builder
        .master("local-cluster[2,1,1024]")
        .config("spark.jars", "target/pgleap-spark.jar")
        .config("spark.scheduler.minRegisteredResourcesRatio", 1)
        .config("spark.scheduler.maxRegisteredResourcesWaitingTime", "5min")
        .config("spark.cores.max", 2);
  }

  @Test
  void thereAreTwoExecutorsBesideTheDriver() {
    assertThat(spark.sparkContext().statusTracker().getExecutorInfos()).hasSize(3);
  }
}
