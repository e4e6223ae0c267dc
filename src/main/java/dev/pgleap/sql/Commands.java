package dev.pgleap.sql;

import java.util.Set;

/** Tells SQL from other text by its first word. */
public final class Commands {
  private static final Set<String> FIRST_WORDS =
      Set.of(
          """
          abort alter analyse analyze begin call checkpoint close cluster comment commit copy create
          deallocate declare delete discard do drop end execute explain fetch grant import insert
          listen load lock merge move notify prepare reassign refresh reindex release reset revoke
          rollback savepoint security select set show start table truncate unlisten update vacuum
          values with (
          """
              .split("\\s"));

  private Commands() {}

  public static boolean starts(Tokens sql) {
    return FIRST_WORDS.contains(sql.get(0).value()) && sql.is(0, sql.get(0).value());
  }
}
