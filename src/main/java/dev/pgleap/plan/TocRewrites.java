package dev.pgleap.plan;

import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.catalog.ObjectClass;
import dev.pgleap.catalog.SchemaNames;
import dev.pgleap.catalog.SqlText;
import dev.pgleap.plan.table.SchemaRenaming;
import dev.pgleap.sql.EncodingNames;
import dev.pgleap.toc.EntryKind;
import dev.pgleap.toc.Toc;
import dev.pgleap.toc.TocEntry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Applies the options under which an archive reads as if it had been dumped from elsewhere: with
 * another encoding, other roles or another database name. All planning sees only the result.
 */
final class TocRewrites {
  /** The server would cut a longer name short. */
  private static final int NAME_BYTES = 63;

  private TocRewrites() {}

  /** The same instance if no such option is given. The encoding comes first, as names need it. */
  static Toc apply(Toc archived, RestoreOptions options) throws PgleapException {
    Toc toc = archived;
    if (options.sourceEncoding().isPresent()) {
      toc = withEncoding(toc, options.sourceEncoding().get());
    }
    if (!options.mappedRoles().isEmpty()) {
      toc = rewrite(toc, new RoleMapping(toc, options.mappedRoles()));
    }
    if (options.renamedDatabase().isPresent()) {
      toc = rewrite(toc, new DatabaseRenaming(toc, options.renamedDatabase().get()));
    }
    return toc;
  }

  /** The last rewrite, which selections do not see. */
  static SchemaRenaming renameSchemas(Toc toc, RestoreOptions options) throws PgleapException {
    Map<String, String> names = new LinkedHashMap<>();
    for (Map.Entry<String, String> typed : options.renamedSchemas().entrySet()) {
      names.put(
          SchemaNames.find(toc, typed.getKey()), newName(toc, "--rename-schema", typed.getValue()));
    }
    for (String name : options.has(RestoreFlag.CLEAN) ? names.values() : List.<String>of()) {
      if (!names.containsKey(name)
          && toc.entries().stream()
              .anyMatch(it -> name.equals(it.schema()) && Catalog.isTable(it))) {
        throw new PgleapException(
            "--clean could drop live tables: the archive has its own in %s, the new name"
                .formatted(ObjectClass.SCHEMA.named(name).describe(toc)),
            "choose another name, or drop the earlier copy yourself");
      }
    }
    return new SchemaRenaming(toc, names);
  }

  /** A name that the user typed, as raw text. */
  static String newName(Toc toc, String option, String name) throws PgleapException {
    String raw = toc.encoding().raw(name).orElse(null);
    if (raw == null || raw.length() > NAME_BYTES) {
      throw new PgleapException(
          "%s: \"%s\" does not fit into %d bytes of the archive's encoding, %s"
              .formatted(option, name, NAME_BYTES, toc.encoding().name()),
          "choose a short ASCII name");
    }
    return raw;
  }

  /** The entry with each statement of its definition and of its drop rewritten. */
  static TocEntry withStatements(Toc toc, TocEntry entry, StatementRewrite rewrite) {
    String drop = entry.dropStatement();
    return entry.with(
        copy -> {
          copy.definition = rewrite.applyToAll(new SqlText(toc, entry.definition()));
          copy.dropStatement = drop == null ? null : rewrite.applyToAll(new SqlText(toc, drop));
        });
  }

  interface StatementRewrite {
    String apply(SqlText statement);

    default String applyToAll(SqlText sql) {
      return sql.statements().stream().map(this::apply).collect(Collectors.joining());
    }
  }

  static @Nullable TocEntry first(Toc toc, EntryKind kind) {
    return toc.entries().stream().filter(entry -> entry.kind() == kind).findFirst().orElse(null);
  }

  private static Toc withEncoding(Toc toc, String typed) throws PgleapException {
    if (toc.layout().script() && EncodingNames.isUtf16(typed)) {
      return toc;
    }
    String name = EncodingNames.typed(typed);
    if (first(toc, EntryKind.ENCODING) == null) {
      throw new PgleapException(
          "--source-encoding: the archive is too old to record an encoding",
          "write a script with -f, and convert that with iconv");
    }
    String sql = "SET client_encoding = '" + name + "';\n";
    return rewrite(
        toc, each -> each.kind() == EntryKind.ENCODING ? each.withDefinition(sql) : each);
  }

  private static Toc rewrite(Toc toc, UnaryOperator<TocEntry> change) {
    return new Toc(toc.header(), toc.entries().stream().map(change).toList(), toc.layout());
  }
}
