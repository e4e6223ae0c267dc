package dev.pgleap.plan.step;

import dev.pgleap.toc.TocEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a merge is asked for. The live tables' keys decide the rest.
 *
 * @param allowed the loads of all tables that the options let it read, and the steps that move
 *     sequences forward to their archived values
 * @param tables the named ones: their definitions, or in a data-only dump their data
 * @param condition on the rows of the named tables
 */
public record MergePlan(
    Plan allowed,
    List<TocEntry> tables,
    boolean overwrites,
    boolean undoesCascade,
    @Nullable RowCondition condition) {}
