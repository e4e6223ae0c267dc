package dev.pgleap.toc;

import dev.pgleap.api.Entry;
import dev.pgleap.api.Section;
import dev.pgleap.sql.Encoding;
import dev.pgleap.sql.Quoting;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An entry as the public API shows it, with its text decoded on demand. */
public record EntryView(TocEntry raw, Encoding encoding) implements Entry {
  @Override
  public int id() {
    return raw.dumpId();
  }

  @Override
  public String type() {
    return encoding.display(raw.description());
  }

  @Override
  public Optional<String> schema() {
    return present(raw.schema());
  }

  @Override
  public String name() {
    return encoding.display(raw.tag());
  }

  @Override
  public String qualifiedName() {
    return encoding.display(Quoting.qualified(raw.schema(), raw.tag()));
  }

  @Override
  public Optional<String> owner() {
    return present(raw.owner());
  }

  @Override
  public Section section() {
    return raw.section();
  }

  @Override
  public String definition() {
    return encoding.display(raw.definition());
  }

  @Override
  public List<Integer> dependencies() {
    return raw.dependencies();
  }

  @Override
  public boolean hasData() {
    return raw.hasData();
  }

  @Override
  public String toString() {
    return type() + " " + encoding.display(raw.label());
  }

  private Optional<String> present(@Nullable String text) {
    return text == null || text.isEmpty() ? Optional.empty() : Optional.of(encoding.display(text));
  }
}
