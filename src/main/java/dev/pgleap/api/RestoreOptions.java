package dev.pgleap.api;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What to restore and how, for a script or a database. Immutable; the defaults restore it all. */
public final class RestoreOptions {
  /** A private copy, never changed. */
  private final Builder values;

  private RestoreOptions(Builder builder) {
    values = new Builder(builder);
  }

  /** {@return options that restore the whole archive on one connection} */
  public static RestoreOptions defaults() {
    return builder().build();
  }

  /** {@return a builder that starts from the defaults} */
  public static Builder builder() {
    return new Builder();
  }

  /** {@return a builder that starts from these options} */
  public Builder toBuilder() {
    return new Builder(values);
  }

  /**
   * {@return whether a flag is set}
   *
   * @param flag the flag
   */
  public boolean has(RestoreFlag flag) {
    return values.flags.contains(flag);
  }

  /** {@return the relations to restore, by exact name or as {@code schema.table}} */
  public List<String> tables() {
    return Collections.unmodifiableList(values.tables);
  }

  /** {@return the schemas to restore from} */
  public List<String> schemas() {
    return Collections.unmodifiableList(values.schemas);
  }

  /** {@return the schemas to leave out} */
  public List<String> excludedSchemas() {
    return Collections.unmodifiableList(values.excludedSchemas);
  }

  /** {@return the indexes to restore} */
  public List<String> indexes() {
    return Collections.unmodifiableList(values.indexes);
  }

  /** {@return the routines to restore} */
  public List<String> functions() {
    return Collections.unmodifiableList(values.functions);
  }

  /** {@return the triggers to restore} */
  public List<String> triggers() {
    return Collections.unmodifiableList(values.triggers);
  }

  /** {@return the patterns of tables whose rows are left out} */
  public List<String> excludedTableData() {
    return Collections.unmodifiableList(values.excludedTableData);
  }

  /** {@return the patterns of tables that are left out} */
  public List<String> excludedTables() {
    return Collections.unmodifiableList(values.excludedTables);
  }

  /** {@return the patterns of tables that are left out with their children} */
  public List<String> excludedTablesAndChildren() {
    return Collections.unmodifiableList(values.excludedTablesAndChildren);
  }

  /** {@return the patterns of tables whose rows are left out with their children's} */
  public List<String> excludedTableDataAndChildren() {
    return Collections.unmodifiableList(values.excludedTableDataAndChildren);
  }

  /** {@return the role that takes the place of each of the archive's} */
  public Map<String, String> mappedRoles() {
    return Collections.unmodifiableMap(values.mappedRoles);
  }

  /** {@return the name under which the archive's database is created} */
  public Optional<String> renamedDatabase() {
    return Optional.ofNullable(values.renamedDatabase);
  }

  /** {@return the encoding that the archive's text has, whatever it declares} */
  public Optional<String> sourceEncoding() {
    return Optional.ofNullable(values.sourceEncoding);
  }

  /** {@return the new name of each table that is restored as a copy} */
  public Map<String, String> renamedTables() {
    return Collections.unmodifiableMap(values.renamedTables);
  }

  /** {@return the new name of each schema that is restored under another} */
  public Map<String, String> renamedSchemas() {
    return Collections.unmodifiableMap(values.renamedSchemas);
  }

  /** {@return how the selected tables' rows are put into the live tables, if they are} */
  public Optional<MergeMode> merge() {
    return Optional.ofNullable(values.merge);
  }

  /** {@return the condition that the selected tables' rows must meet} */
  public Optional<String> where() {
    return Optional.ofNullable(values.where);
  }

  /** {@return the sections to restore; none means all} */
  public Set<Section> sections() {
    return Collections.unmodifiableSet(values.sections);
  }

  /** {@return the lines of the listing that selects and orders entries} */
  public Optional<List<String>> list() {
    return Optional.ofNullable(values.list);
  }

  /** {@return the user that turns triggers off} */
  public Optional<String> superuser() {
    return Optional.ofNullable(values.superuser);
  }

  /** {@return the role to set before restoring} */
  public Optional<String> role() {
    return Optional.ofNullable(values.role);
  }

  /** {@return the key of a script's restrict command; empty for a random one} */
  public Optional<String> restrictKey() {
    return Optional.ofNullable(values.restrictKey);
  }

  /** {@return how many connections restore at once} */
  public int jobs() {
    return values.jobs;
  }

  /** {@return how many objects a transaction holds, or 0 for no such rule} */
  public int transactionSize() {
    return values.transactionSize;
  }

  /** {@return how rows travel to a database} */
  public CopyFormat copyFormat() {
    return values.copyFormat;
  }

  /** {@return the receiver of progress} */
  public Optional<ProgressListener> progress() {
    return Optional.ofNullable(values.progress);
  }

  /** {@return the handle that stops the restore} */
  public Optional<Cancellation> cancellation() {
    return Optional.ofNullable(values.cancellation);
  }

  /** {@return the receiver of the report} */
  public Optional<Consumer<RestoreReport>> report() {
    return Optional.ofNullable(values.report);
  }

  /** Collects options. Methods that select by name may be called many times. */
  public static final class Builder {
    private final Set<RestoreFlag> flags = EnumSet.noneOf(RestoreFlag.class);
    private final List<String> tables = new ArrayList<>();
    private final List<String> schemas = new ArrayList<>();
    private final List<String> excludedSchemas = new ArrayList<>();
    private final List<String> indexes = new ArrayList<>();
    private final List<String> functions = new ArrayList<>();
    private final List<String> triggers = new ArrayList<>();
    private final List<String> excludedTableData = new ArrayList<>();
    private final Map<String, String> renamedTables = new LinkedHashMap<>();
    private final Map<String, String> renamedSchemas = new LinkedHashMap<>();
    private final Set<Section> sections = EnumSet.noneOf(Section.class);
    private final List<String> excludedTables = new ArrayList<>();
    private final List<String> excludedTablesAndChildren = new ArrayList<>();
    private final List<String> excludedTableDataAndChildren = new ArrayList<>();
    private final Map<String, String> mappedRoles = new LinkedHashMap<>();
    private @Nullable String renamedDatabase;
    private @Nullable String sourceEncoding;
    private @Nullable MergeMode merge;
    private @Nullable String where;
    private @Nullable List<String> list;
    private @Nullable String superuser;
    private @Nullable String role;
    private @Nullable String restrictKey;
    private @Nullable String renamedTwice;
    private CopyFormat copyFormat = CopyFormat.AUTO;
    private int jobs = 1;
    private int transactionSize;
    private @Nullable ProgressListener progress;
    private @Nullable Cancellation cancellation;
    private @Nullable Consumer<RestoreReport> report;

    private Builder() {}

    private Builder(Builder other) {
      flags.addAll(other.flags);
      tables.addAll(other.tables);
      schemas.addAll(other.schemas);
      excludedSchemas.addAll(other.excludedSchemas);
      indexes.addAll(other.indexes);
      functions.addAll(other.functions);
      triggers.addAll(other.triggers);
      excludedTableData.addAll(other.excludedTableData);
      sections.addAll(other.sections);
      renamedTables.putAll(other.renamedTables);
      renamedSchemas.putAll(other.renamedSchemas);
      excludedTables.addAll(other.excludedTables);
      excludedTablesAndChildren.addAll(other.excludedTablesAndChildren);
      excludedTableDataAndChildren.addAll(other.excludedTableDataAndChildren);
      mappedRoles.putAll(other.mappedRoles);
      renamedDatabase = other.renamedDatabase;
      sourceEncoding = other.sourceEncoding;
      merge = other.merge;
      where = other.where;
      list = other.list;
      superuser = other.superuser;
      role = other.role;
      restrictKey = other.restrictKey;
      copyFormat = other.copyFormat;
      jobs = other.jobs;
      transactionSize = other.transactionSize;
      progress = other.progress;
      cancellation = other.cancellation;
      report = other.report;
    }

    /**
     * Sets flags.
     *
     * @param flags the flags to add
     * @return this builder
     */
    public Builder with(RestoreFlag... flags) {
      Collections.addAll(this.flags, flags);
      return this;
    }

    /**
     * Selects a table, view or sequence, as {@code -t} does.
     *
     * @param name an exact name, or {@code schema.table} with SQL quoting
     * @return this builder
     */
    public Builder table(String name) {
      tables.add(name);
      return this;
    }

    /**
     * Selects a schema, as {@code -n} does.
     *
     * @param name its exact name
     * @return this builder
     */
    public Builder schema(String name) {
      schemas.add(name);
      return this;
    }

    /**
     * Leaves out a schema, as {@code -N} does.
     *
     * @param name its exact name
     * @return this builder
     */
    public Builder excludeSchema(String name) {
      excludedSchemas.add(name);
      return this;
    }

    /**
     * Selects an index, as {@code -I} does.
     *
     * @param name its exact name
     * @return this builder
     */
    public Builder index(String name) {
      indexes.add(name);
      return this;
    }

    /**
     * Selects a routine, as {@code -P} does.
     *
     * @param name its name and argument types, as a listing shows them
     * @return this builder
     */
    public Builder function(String name) {
      functions.add(name);
      return this;
    }

    /**
     * Selects a trigger, as {@code -T} does.
     *
     * @param name the table's name, a space and the trigger's name
     * @return this builder
     */
    public Builder trigger(String name) {
      triggers.add(name);
      return this;
    }

    /**
     * Leaves out the rows of tables, as {@code --exclude-table-data} does.
     *
     * @param pattern a pattern as pg_dump takes it
     * @return this builder
     */
    public Builder excludeTableData(String pattern) {
      excludedTableData.add(pattern);
      return this;
    }

    /**
     * Leaves out tables, views and sequences, and what depends on them, as {@code --exclude-table}
     * does.
     *
     * @param pattern a pattern as pg_dump takes it
     * @return this builder
     */
    public Builder excludeTable(String pattern) {
      excludedTables.add(pattern);
      return this;
    }

    /**
     * Leaves out tables with their partitions and inheritance children, as {@code
     * --exclude-table-and-children} does.
     *
     * @param pattern a pattern as pg_dump takes it
     * @return this builder
     */
    public Builder excludeTableAndChildren(String pattern) {
      excludedTablesAndChildren.add(pattern);
      return this;
    }

    /**
     * Leaves out the rows of tables and of their partitions and inheritance children, as {@code
     * --exclude-table-data-and-children} does.
     *
     * @param pattern a pattern as pg_dump takes it
     * @return this builder
     */
    public Builder excludeTableDataAndChildren(String pattern) {
      excludedTableDataAndChildren.add(pattern);
      return this;
    }

    /**
     * Puts another role in the place of one of the archive's, as {@code --map-role} does.
     *
     * @param name the exact name in the archive
     * @param newName the exact name in the target
     * @return this builder
     * @throws IllegalArgumentException if the role already has another new name
     */
    public Builder mapRole(String name, String newName) {
      if (!mappedRoles.computeIfAbsent(name, key -> newName).equals(newName)) {
        throw new IllegalArgumentException("--map-role gives " + name + " two new names");
      }
      return this;
    }

    /**
     * Makes {@link RestoreFlag#CREATE} use another name, as {@code --rename-database} does.
     *
     * @param name the exact name of the new database
     * @return this builder
     */
    public Builder renameDatabase(String name) {
      renamedDatabase = name;
      return this;
    }

    /**
     * Says which encoding the archive's text really has, as {@code --source-encoding} does.
     *
     * @param name any of PostgreSQL's names for it
     * @return this builder
     */
    public Builder sourceEncoding(String name) {
      sourceEncoding = name;
      return this;
    }

    /**
     * Restores a table as a copy under another name, as {@code --rename-table} does. A table can
     * have one copy in a run: {@link #build} refuses a second name.
     *
     * @param name the table in the archive
     * @param newName the name of the copy
     * @return this builder
     */
    public Builder renameTable(String name, String newName) {
      if (!renamedTables.computeIfAbsent(name, key -> newName).equals(newName)) {
        renamedTwice = name;
      }
      return this;
    }

    /**
     * Restores a schema under another name, as {@code --rename-schema} does. Selections go on using
     * the old name.
     *
     * @param name the exact name in the archive
     * @param newName the exact name in the target
     * @return this builder
     * @throws IllegalArgumentException if the schema already has another new name
     */
    public Builder renameSchema(String name, String newName) {
      if (!renamedSchemas.computeIfAbsent(name, key -> newName).equals(newName)) {
        throw new IllegalArgumentException("--rename-schema gives " + name + " two new names");
      }
      return this;
    }

    /**
     * Puts the selected tables' rows into the live tables, by key and in one transaction, as {@code
     * --merge} does. No row is deleted, and no trigger or rule fires.
     *
     * @param mode what to do with the rows that the live table has too
     * @return this builder
     */
    public Builder merge(MergeMode mode) {
      merge = mode;
      return this;
    }

    /**
     * Keeps only some of the selected tables' rows, as {@code --where} does. The server runs the
     * condition with the restoring user's privileges, so never build it from untrusted text.
     *
     * @param condition one SQL expression on the archived row
     * @return this builder
     */
    public Builder where(String condition) {
      where = condition;
      return this;
    }

    /**
     * Selects a section, as {@code --section} does.
     *
     * @param section any but {@link Section#NONE}, whose entries go with those before them
     * @return this builder
     */
    public Builder section(Section section) {
      if (section == Section.NONE) {
        throw new IllegalArgumentException("the section must be PRE_DATA, DATA or POST_DATA");
      }
      sections.add(section);
      return this;
    }

    /**
     * Restores only the listed entries, in their order, as {@code -L} does.
     *
     * @param lines an edited listing; the dump ID that starts a line is all that counts
     * @return this builder
     */
    public Builder list(List<String> lines) {
      list = List.copyOf(lines);
      return this;
    }

    /**
     * Names the user that turns triggers off, as {@code -S} does.
     *
     * @param superuser a superuser
     * @return this builder
     */
    public Builder superuser(String superuser) {
      this.superuser = superuser;
      return this;
    }

    /**
     * Restores as a role, as {@code --role} does.
     *
     * @param role the role
     * @return this builder
     */
    public Builder role(String role) {
      this.role = role;
      return this;
    }

    /**
     * Fixes the key of a script's restrict command, as {@code --restrict-key} does.
     *
     * @param restrictKey ASCII letters and digits
     * @return this builder
     */
    public Builder restrictKey(String restrictKey) {
      this.restrictKey = restrictKey;
      return this;
    }

    /**
     * Restores on several connections at once, as {@code -j} does.
     *
     * @param jobs 1 or more
     * @return this builder
     */
    public Builder jobs(int jobs) {
      if (jobs < 1) {
        throw new IllegalArgumentException("jobs must be 1 or more: " + jobs);
      }
      this.jobs = jobs;
      return this;
    }

    /**
     * Commits after so many objects, as {@code --transaction-size} does.
     *
     * @param objects 1 or more, or 0 for no such rule
     * @return this builder
     */
    public Builder transactionSize(int objects) {
      if (objects < 0) {
        throw new IllegalArgumentException("the transaction size is negative: " + objects);
      }
      transactionSize = objects;
      return this;
    }

    /**
     * Sets how rows travel to a database, as {@code --copy-format} does. Scripts hold text.
     *
     * @param copyFormat the format
     * @return this builder
     */
    public Builder copyFormat(CopyFormat copyFormat) {
      this.copyFormat = copyFormat;
      return this;
    }

    /**
     * Reports progress a few times a second.
     *
     * @param progress the receiver
     * @return this builder
     */
    public Builder progress(ProgressListener progress) {
      this.progress = progress;
      return this;
    }

    /**
     * Lets another thread stop the restore.
     *
     * @param cancellation the handle to watch
     * @return this builder
     */
    public Builder cancellation(Cancellation cancellation) {
      this.cancellation = cancellation;
      return this;
    }

    /**
     * Asks for the outcome of each {@code restore} and {@code writeScript}, as {@code --report}.
     *
     * @param report called once, on the caller's thread, just before the method returns or throws
     * @return this builder
     */
    public Builder report(Consumer<RestoreReport> report) {
      this.report = report;
      return this;
    }

    /**
     * {@return the options}
     *
     * @throws IllegalArgumentException if they conflict, as {@code -a} and {@code -s} do
     */
    public RestoreOptions build() {
      if (renamedTwice != null) {
        throw new IllegalArgumentException(
            "--rename-table names " + renamedTwice + " twice; make one copy of a table at a time");
      }
      RestoreOptions options = new RestoreOptions(this);
      OptionRules.check(options);
      return options;
    }
  }
}
