package dev.pgleap.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pgleap.api.Message;
import dev.pgleap.api.MessageListener;
import dev.pgleap.api.PgleapException;
import dev.pgleap.api.RestoreFlag;
import dev.pgleap.api.RestoreOptions;
import dev.pgleap.api.Section;
import dev.pgleap.catalog.Catalog;
import dev.pgleap.plan.forecast.ServerRelease;
import dev.pgleap.plan.step.Plan;
import dev.pgleap.toc.Toc;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What changes with PostgreSQL 19, on hand-made tables of contents. */
class Version19Test {
  private static final Toc EXTENDED_STATISTICS =
      new Tocs()
          .add("STATISTICS", "s", Section.POST_DATA, "CREATE STATISTICS public.s ON a, b FROM t;")
          .add("EXTENDED STATISTICS DATA", "s", Section.POST_DATA, "SELECT 1;", 1)
          .standardStrings("on")
          .build();

  @ParameterizedTest
  @CsvSource({
    "STATISTICS, 1 2",
    "SCHEMA_ONLY, 1",
    "NO_STATISTICS, 1",
    "STATISTICS_ONLY, 2",
    "NO_SCHEMA, 2"
  })
  void extendedStatisticsFollowTheStatisticsOptions(RestoreFlag flag, String ids)
      throws PgleapException {
    assertThat(plan(EXTENDED_STATISTICS, flag).entrySteps())
        .map(step -> String.valueOf(step.entry().dumpId()))
        .containsExactly(ids.split(" "));
  }

  @ParameterizedTest
  @CsvSource({"180006, 1", "190000, 0"})
  void extendedStatisticsNeedAServerThatImportsThem(int version, int notes) throws PgleapException {
    List<Message> messages = new ArrayList<>();
    Plan plan = plan(EXTENDED_STATISTICS, RestoreFlag.STATISTICS);
    assertThat(ServerRelease.check(plan, version, messages::add)).isEmpty();
    assertThat(messages).hasSize(notes).allMatch(note -> note.text().contains("left out 1 "));
  }

  @Test
  void oldStringSyntaxIsRefusedOnce() throws PgleapException {
    Plan plan = plan(new Tocs().standardStrings("off").build(), RestoreFlag.STATISTICS);
    assertThat(ServerRelease.check(plan, 18_00_06, MessageListener.NONE)).isEmpty();
    assertThat(ServerRelease.check(plan, 19_00_00, MessageListener.NONE))
        .singleElement()
        .matches(obstacle -> obstacle.problem().contains("standard_conforming_strings = off"));
  }

  private static Plan plan(Toc toc, RestoreFlag flag) throws PgleapException {
    return new Planner(toc, Catalog.onDemand(toc), RestoreOptions.builder().with(flag).build())
        .forScript(MessageListener.NONE);
  }
}
