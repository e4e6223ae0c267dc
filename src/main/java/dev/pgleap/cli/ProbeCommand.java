package dev.pgleap.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.pgleap.Archive;
import dev.pgleap.api.Message;
import dev.pgleap.tune.ProbeResult;
import dev.pgleap.tune.Prober;
import dev.pgleap.tune.ReadTrial;
import dev.pgleap.tune.Sizes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code pgleap probe}. */
@Command(
    name = "probe",
    description = "Measures the storage that holds PATH, and saves the best settings for it.",
    exitCodeList = {"0:The storage was measured.", "1:It could not be."})
final class ProbeCommand implements Action {
  /** With start-up and the dropping of pages, this keeps a probe under ten seconds. */
  private static final Duration BUDGET = Duration.ofSeconds(6);

  @Parameters(
      paramLabel = "PATH",
      description = "A file of 64 MB or more, which is only read; else a scratch file goes there.")
  private List<String> operands = new ArrayList<>();

  @Mixin private JsonReport jsonReport = new JsonReport();

  @Override
  public int run(Console console) throws IOException {
    if (operands.size() != 1 || Archive.isUrl(operands.get(0))) {
      throw new UsageException("probe needs one PATH: a local file or folder");
    }
    Operands.refuseConnectionString(operands.get(0));
    Path cache = ReadArguments.probeCache(console.environment());
    Prober.Report report = new Prober(BUDGET, console).probe(Path.of(operands.get(0)), cache);
    jsonReport.print(console, json -> writeJson(report, json), () -> text(report));
    return 0;
  }

  @Override
  public void failed(Message error, Console console) throws IOException {
    jsonReport.printFailure(error, console, fields -> {});
  }

  private static String text(Prober.Report report) {
    String row = "%-5s %9s  %-8s  %-10s  %9s  %13s\n";
    StringBuilder text = new StringBuilder("Device: " + report.device() + "\n\n");
    text.append(
        row.formatted("move", "size/gap", "prefetch", "direct I/O", "in flight", "MB/s crossed"));
    ProbeResult findings = report.findings();
    for (ProbeResult.Rate rate : findings.rates()) {
      ReadTrial trial = rate.trial();
      text.append(
          row.formatted(
              move(trial),
              Sizes.format(trial.bytes()),
              trial.prefetch() ? "on" : "off",
              trial.directIo() ? "on" : "off",
              trial.concurrency(),
              Math.round(rate.bytesPerSecond() / 1e6)));
    }
    text.append("\nCrossover distance: " + Sizes.format(findings.crossover()));
    text.append(" (read through gaps up to this, seek over longer ones)\n");
    text.append("Flags: " + findings.flags() + '\n');
    if (report.savedTo() != null) {
      text.append("Saved to " + report.savedTo() + "; pgleap now starts from it with no flags.\n");
    }
    return text.toString();
  }

  private static void writeJson(Prober.Report report, JsonGenerator json) throws IOException {
    ProbeResult findings = report.findings();
    json.writeStringField("device", report.device());
    json.writeNumberField("skip_distance", findings.crossover());
    json.writeBooleanField("prefetch", findings.prefetch());
    json.writeBooleanField("direct_io", findings.directIo());
    json.writeNumberField("io_concurrency", findings.concurrency());
    json.writeNumberField("io_combine_limit", findings.combineLimit());
    json.writeStringField("flags", findings.flags());
    Path saved = report.savedTo();
    json.writeStringField("saved_to", saved == null ? null : saved.toString());
    json.writeArrayFieldStart("trials");
    for (ProbeResult.Rate rate : findings.rates()) {
      json.writeStartObject();
      json.writeStringField("move", move(rate.trial()));
      json.writeNumberField("bytes", rate.trial().bytes());
      json.writeBooleanField("prefetch", rate.trial().prefetch());
      json.writeBooleanField("direct_io", rate.trial().directIo());
      json.writeNumberField("concurrency", rate.trial().concurrency());
      json.writeNumberField("bytes_per_second", Math.round(rate.bytesPerSecond()));
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static String move(ReadTrial trial) {
    return trial.move().name().toLowerCase(Locale.ROOT);
  }
}
