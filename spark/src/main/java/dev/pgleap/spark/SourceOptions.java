package dev.pgleap.spark;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The options of one read, with the session's settings for those that are not given. */
record SourceOptions(CaseInsensitiveStringMap given) {
  String table() {
    String table = given.get("table");
    if (table == null) {
      throw new IllegalArgumentException(
          "pgleap needs a table, as in .option(\"table\", \"public.orders\")");
    }
    return table;
  }

  /** Spark passes several paths as a JSON array. */
  List<String> paths() throws IOException {
    List<String> paths = new ArrayList<>();
    if (given.containsKey("paths")) {
      paths.addAll(List.of(new ObjectMapper().readValue(given.get("paths"), String[].class)));
    }
    if (given.containsKey("path")) {
      paths.add(given.get("path"));
    }
    if (paths.isEmpty()) {
      throw new IllegalArgumentException("pgleap needs an archive, as in .load(\"shop.dump\")");
    }
    return paths;
  }

  List<String> textColumns() {
    return Stream.of(given.getOrDefault("textColumns", "").split(",", -1))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .toList();
  }

  long splitBytes() {
    return given.containsKey("maxPartitionBytes")
        ? JavaUtils.byteStringAsBytes(given.get("maxPartitionBytes"))
        : SparkSession.active().sessionState().conf().filesMaxPartitionBytes();
  }

  /** As for Spark's own files, an option such as {@code fs.s3a.endpoint} holds for this read. */
  Configuration hadoop() {
    Configuration settings = SparkSession.active().sessionState().newHadoopConf();
    given.asCaseSensitiveMap().forEach(settings::set);
    return settings;
  }
}
