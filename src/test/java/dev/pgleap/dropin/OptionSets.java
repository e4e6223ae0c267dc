package dev.pgleap.dropin;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;

/** The options that scripts and listings are compared under. The names are those of rich.sql. */
final class OptionSets {
  private static final Pattern WORD = Pattern.compile("'([^']*)'|(\\S+)");

  /** Between them, these reach most of what depends on an archive's version and format. */
  static final List<List<String>> FEW =
      parse(
          """
          --no-password
          -v
          -C -c --if-exists
          -c -O -x --transaction-size=3
          -a --disable-triggers --use-set-session-authorization -1
          -t orders -t tags
          """);

  /** Each of these makes sense alone. */
  static final List<List<String>> SINGLE =
      parse(
          """
          -a
          -s
          -c
          -c --if-exists
          -C
          -e
          -O
          -x
          -v
          -1
          -R
          -j4
          -S rich_owner
          --disable-triggers
          --enable-row-security
          --no-comments
          --no-data
          --no-data-for-failed-tables
          --no-policies
          --no-publications
          --no-schema
          --no-security-labels
          --no-statistics
          --no-subscriptions
          --no-table-access-method
          --no-tablespaces
          --role 'Rich "odd" role'
          --section=pre-data
          --section=data
          --section=post-data
          --statistics
          --statistics-only
          --strict-names
          --transaction-size=1
          --transaction-size=7
          --use-set-session-authorization
          -n sales
          -n public
          -n 'Odd Schema'
          -n absent
          -N sales
          -N public
          -t orders
          -t visits
          -t visits_2024
          -t totals
          -t paid
          -t countdown
          -t remote_rates
          -t 'Mixed Case'
          -t dotted.name
          -t größe_日本
          -t select
          -t ORDERS
          -I orders_by_time
          -I orders_by_note
          -I größe_índice
          -P 'has_key(jsonb, text)'
          -P 'product(numeric)'
          -P 'tidy(integer)'
          -P has_key
          -T 'orders touch'
          -T touch
          """);

  /** Options that change each other's meaning, and other ways to spell them. */
  static final List<List<String>> COMBINED =
      parse(
          """
          -C -c
          -C -a
          -C -x --no-comments
          -C -t orders
          -C -c --if-exists --transaction-size=2
          -C -O --use-set-session-authorization
          -c -1
          -c -O
          -c -s --if-exists
          -c --use-set-session-authorization
          -c --section=data
          -c --if-exists -n sales -t orders
          -a --disable-triggers -S rich_owner
          -a --disable-triggers -O
          -a -v -t orders
          --section=data --disable-triggers
          --section=pre-data --section=post-data
          --no-data --no-schema
          --no-data --no-schema --no-statistics
          --statistics-only -t orders
          --statistics-only -I orders_by_note
          --statistics-only -N sales
          -n sales -N sales
          -n sales -n public -t orders
          -t orders -I orders_by_time -T 'orders touch' -P 'touch()'
          --strict-names -n sales -t orders
          --strict-names -t orders -t absent
          --strict-names -n absent
          --strict-names -N absent
          --strict-names -I absent
          --strict-names -P absent
          --strict-names -T absent
          -Oxs
          -cvtorders
          --cre --no-own --no-priv
          --no-acl --schema-o --table=orders
          --index orders_by_time --trig 'orders touch' --func 'touch()'
          --exclude-schema=public --single --superuser=postgres --data
          -h /nowhere -p 1 -U nobody -w
          """);

  private OptionSets() {}

  static List<List<String>> all() {
    List<List<String>> all = new ArrayList<>(SINGLE);
    all.addAll(COMBINED);
    return all;
  }

  /** Mixtures of two to six single options, some of which conflict. */
  static List<List<String>> random(long seed, int count) {
    Random random = new Random(seed);
    List<List<String>> mixtures = new ArrayList<>();
    while (mixtures.size() < count) {
      mixtures.add(
          random
              .ints(random.nextInt(2, 7), 0, SINGLE.size())
              .mapToObj(SINGLE::get)
              .flatMap(List::stream)
              .toList());
    }
    return mixtures;
  }

  /** Splits at spaces outside single quotes. */
  static List<String> words(String line) {
    return WORD.matcher(line)
        .results()
        .map(word -> word.group(1) != null ? word.group(1) : word.group(2))
        .toList();
  }

  private static List<List<String>> parse(String lines) {
    return lines.lines().map(OptionSets::words).toList();
  }
}
