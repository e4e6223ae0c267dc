package dev.pgleap.plan;

import static dev.pgleap.api.RestoreFlag.CLEAN;
import static dev.pgleap.api.RestoreFlag.CREATE_ROLES;
import static dev.pgleap.api.RestoreFlag.DATA_ONLY;
import static dev.pgleap.api.RestoreFlag.IF_EXISTS;
import static dev.pgleap.api.RestoreFlag.NO_COMMENTS;
import static dev.pgleap.api.RestoreFlag.NO_OWNER;
import static dev.pgleap.api.RestoreFlag.NO_PRIVILEGES;
import static dev.pgleap.api.RestoreFlag.SCHEMA_ONLY;
import static dev.pgleap.api.RestoreFlag.STRICT_NAMES;
import static dev.pgleap.api.RestoreFlag.USE_SET_SESSION_AUTHORIZATION;
import static dev.pgleap.api.RestoreFlag.WITH_DEPENDENTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.api.Section;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.plan.schedule.WorkGraph;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.plan.step.Step;
import dev.pgleap.toc.Toc;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Options against the steps that they give for {@link Tocs#shop}. A step is written as its entry's
 * number: bare if it defines, with * if it also sets the owner, with + if it loads, and with - if
 * it drops, or ? if it drops what exists. An added step is its verb and name.
 */
class PlannerTest {
  private static final Toc SHOP = Tocs.shop();

  static Stream<Arguments> plans() {
    return Stream.of(
        arguments(with(), "1* 2* 3* 4 5* 6* 7 8* 9+ 10+ 11 12 13 15 14"),
        arguments(with(DATA_ONLY), "9+ 10+"),
        arguments(
            with(SCHEMA_ONLY, NO_OWNER, NO_COMMENTS, NO_PRIVILEGES), "1 2 3 5 6 7 8 11 12 13 15"),
        arguments(with().section(Section.POST_DATA), "11 12 13 15 14"),
        arguments(with().table("users"), "3* 4 9+ 14"),
        arguments(with(USE_SET_SESSION_AUTHORIZATION).table("public.happy"), "8"),
        arguments(with().index("users_mood").trigger("users touch"), "12 13"),
        arguments(with().excludeSchema("public"), ""),
        arguments(with(DATA_ONLY).excludeTableData("logs*"), "9+"),
        arguments(with().list(List.of("14;", "10;", "; 3", "9;")), "10+ 9+ 14"),
        arguments(with(CLEAN).table("users").table("happy"), "8- 3- 3* 4 8* 9+ 14"),
        arguments(with(CLEAN, IF_EXISTS).table("happy"), "8? 8*"),
        arguments(
            with(CREATE_ROLES).table("users"),
            "create:alice create:bob alter:memberships 3* 4 9+ 14"),
        arguments(with(CREATE_ROLES, NO_OWNER, NO_PRIVILEGES).table("users"), "3 4 9+"),
        // A script creates what the table needs behind checks, which set the owners too.
        arguments(
            with(WITH_DEPENDENTS, NO_PRIVILEGES).table("users"),
            "check create:public 1 2 3* 4 9+ 11 12 13 15"),
        arguments(
            with(WITH_DEPENDENTS, NO_PRIVILEGES).table("logs"),
            "check create:public 5* 6* 7 10+ 15"),
        arguments(
            with(WITH_DEPENDENTS, NO_PRIVILEGES).table("logs_1"),
            "check create:public 6* 10+ alter:logs_1"),
        arguments(
            with(NO_PRIVILEGES).renameTable("users", "old"),
            "check create:public 1 3* 4 9+ 11 12 check"));
  }

  @ParameterizedTest(name = "[{index}] {1}")
  @MethodSource("plans")
  void optionsGiveTheseSteps(RestoreOptions.Builder options, String expected)
      throws PgleapException {
    Plan plan = plan(options);
    assertThat(
            Stream.concat(plan.drops().stream(), plan.steps().stream())
                .map(PlannerTest::brief)
                .collect(Collectors.joining(" ")))
        .isEqualTo(expected);
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        arguments(with(STRICT_NAMES).table("user"), "table \"user\" not found"),
        arguments(with(WITH_DEPENDENTS, CLEAN).table("users"), "cannot be used together"),
        arguments(with().renameTable("happy", "sad"), "only tables can be copied"),
        arguments(with().renameTable("users", "a.b.c"), "is not a name for a table"),
        arguments(with(RestoreFlag.RESUME), "requires option -d"));
  }

  @ParameterizedTest(name = "[{index}] {1}")
  @MethodSource("refusals")
  void aScriptRefuses(RestoreOptions.Builder options, String reason) {
    assertThatThrownBy(() -> plan(options)).hasMessageContaining(reason);
  }

  @Test
  void aCopyNamesNoLiveRelation() throws PgleapException {
    assertThat(plan(with().renameTable("users", "old")).entrySteps())
        .map(step -> step.entry().definition() + step.entry().copyStatement())
        .noneMatch(sql -> sql.contains("users"))
        .contains("CREATE INDEX old_mood ON public.old USING btree (mood);");
  }

  @Test
  void workOnAParentWaitsForThePartitionsRows() throws PgleapException {
    Plan plan = plan(with().section(Section.DATA).section(Section.POST_DATA).with(NO_PRIVILEGES));
    WorkGraph graph = new WorkGraph(plan.catalog().get(), plan.entrySteps());
    assertThat(graph.start()).map(PlannerTest::brief).containsExactlyInAnyOrder("9+", "10+");
    assertThat(graph.finish(step(plan, 9)))
        .map(PlannerTest::brief)
        .containsExactly("11", "12", "13");
    assertThat(graph.finish(step(plan, 11))).isEmpty();
    assertThat(graph.finish(step(plan, 10))).map(PlannerTest::brief).containsExactly("15");
  }

  @Test
  void anOrdinaryScriptBuildsNoCatalog() throws PgleapException {
    Supplier<Catalog> never =
        () -> {
          throw new AssertionError("the catalog was asked for");
        };
    assertThat(
            new Planner(SHOP, never, with(CLEAN).build()).forScript(MessageListener.NONE).steps())
        .hasSize(15);
  }

  private static RestoreOptions.Builder with(RestoreFlag... flags) {
    return RestoreOptions.builder().with(flags);
  }

  private static Plan plan(RestoreOptions.Builder options) throws PgleapException {
    return new Planner(SHOP, Catalog.onDemand(SHOP), options.build())
        .forScript(MessageListener.NONE);
  }

  private static Step.OfEntry step(Plan plan, int dumpId) {
    return plan.entrySteps().stream()
        .filter(step -> step.entry().dumpId() == dumpId)
        .findFirst()
        .orElseThrow();
  }

  private static String brief(Step step) {
    if (step instanceof Step.Define define) {
      return define.entry().dumpId() + (define.setsOwner() ? "*" : "");
    } else if (step instanceof Step.Drop drop) {
      return drop.entry().dumpId() + (drop.ifExists() ? "?" : "-");
    } else if (step instanceof Step.Load load) {
      return load.entry().dumpId() + "+";
    }
    return step instanceof Step.Change change
        ? change.verb().name().toLowerCase(Locale.ROOT) + ':' + change.name()
        : "check";
  }
}
