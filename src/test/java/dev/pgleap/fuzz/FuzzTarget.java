package dev.pgleap.fuzz;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a {@code static void name(byte[] input, Path folder)} in a class that {@link Targets}
 * lists. Whatever it throws is a finding. The folder is for its files, and is not emptied between
 * inputs.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface FuzzTarget {
  /** Globs, from {@code fixtures/}, of the files to start from. */
  String[] fixtures() default {};

  /** Texts to start from. */
  String[] examples() default {};
}
