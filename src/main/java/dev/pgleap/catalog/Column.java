package dev.pgleap.catalog;

/**
 * A table's column, in raw text.
 *
 * @param type as pg_dump spells it, such as {@code numeric(12,2)} or {@code public.mood[]}; a
 *     domain of the archive is replaced by its base type
 * @param generated whether the server computes the values, which a dump then leaves out
 * @param declaredType the type with its domain left in
 */
public record Column(String name, String type, boolean generated, String declaredType) {}
