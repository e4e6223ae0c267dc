package dev.pgleap.tune;

import static dev.pgleap.io.Input.DEFAULT_COMBINE_LIMIT;
import static dev.pgleap.io.Input.DEFAULT_CONCURRENCY;

import dev.pgleap.api.SkipStrategy.Move;
import dev.pgleap.io.Probe;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** What a probe measured, and the settings that follow from it. */
public record ProbeResult(List<Rate> rates) {
  /** A setting must win by this factor, since single runs on one device differ by nearly that. */
  private static final double CLEAR_GAIN = 1.1;

  /** A trial's outcome, in bytes of the file crossed per second. */
  public record Rate(ReadTrial trial, double bytesPerSecond) {}

  /** The longest gap that one reader crosses sooner by reading through it; 0 if there is none. */
  public long crossover() {
    double reading = best(trial -> trial.move() == Move.READ);
    return rates.stream()
        .filter(rate -> isLoneSeek(rate.trial()) && rate.bytesPerSecond() <= reading)
        .mapToLong(rate -> rate.trial().bytes())
        .max()
        .orElse(0);
  }

  /** Whether announcing scattered ranges beat waiting for each in turn. */
  public boolean prefetch() {
    double meanLogGain =
        ratesOf(trial -> trial.move() == Move.SEEK && trial.prefetch())
            .mapToDouble(
                rate -> Math.log(rate.bytesPerSecond() / loneSeekRate(rate.trial().bytes())))
            .average()
            .orElse(0);
    return meanLogGain > Math.log(CLEAR_GAIN);
  }

  private double loneSeekRate(int gap) {
    return best(trial -> isLoneSeek(trial) && trial.bytes() == gap);
  }

  /** Direct I/O also spares the processor and the page cache, so it wins a draw. */
  public boolean directIo() {
    return CLEAR_GAIN * best(trial -> trial.move() == Move.READ && trial.directIo())
        >= best(trial -> trial.move() == Move.READ && !trial.directIo());
  }

  /** The default number, unless another made seeks clearly faster. */
  public int concurrency() {
    Predicate<ReadTrial> candidates =
        trial ->
            trial.move() == Move.SEEK && trial.bytes() == DEFAULT_COMBINE_LIMIT && isPlain(trial);
    return winner(candidates, trial -> trial.concurrency() == DEFAULT_CONCURRENCY).concurrency();
  }

  /** The default size, unless another made the chosen way of reading clearly faster. */
  public int combineLimit() {
    boolean direct = directIo();
    Predicate<ReadTrial> candidates =
        trial -> trial.move() == Move.READ && trial.directIo() == direct && !trial.prefetch();
    return winner(candidates, trial -> trial.bytes() == DEFAULT_COMBINE_LIMIT).bytes();
  }

  /** The options that stand for these findings. */
  public String flags() {
    return "--skip=hybrid --skip-distance=%s --prefetch=%s --direct-io=%s --io-concurrency=%s --io-combine-limit=%s"
        .formatted(
            Sizes.format(crossover()),
            prefetch() ? "on" : "off",
            directIo() ? "on" : "off",
            concurrency(),
            Sizes.format(combineLimit()));
  }

  Probe toSave() {
    return new Probe(crossover(), prefetch(), directIo(), concurrency(), combineLimit());
  }

  private ReadTrial winner(Predicate<ReadTrial> candidates, Predicate<ReadTrial> usual) {
    ToDoubleFunction<Rate> score =
        rate -> rate.bytesPerSecond() * (usual.test(rate.trial()) ? CLEAR_GAIN : 1);
    return ratesOf(candidates).max(Comparator.comparingDouble(score)).orElseThrow().trial();
  }

  private double best(Predicate<ReadTrial> among) {
    return ratesOf(among).mapToDouble(Rate::bytesPerSecond).max().orElse(0);
  }

  private Stream<Rate> ratesOf(Predicate<ReadTrial> among) {
    return rates.stream().filter(rate -> among.test(rate.trial()));
  }

  private static boolean isLoneSeek(ReadTrial trial) {
    return trial.move() == Move.SEEK && trial.concurrency() == 1 && isPlain(trial);
  }

  private static boolean isPlain(ReadTrial trial) {
    return !trial.prefetch() && !trial.directIo();
  }
}
