package dev.pgleap.cli;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The options and operands that picocli's annotations declare in an object. picocli could fill them
 * in, but building its model took more than half of a short run, so that is left for help.
 */
final class AnnotatedOptions {
  private final List<OptionSyntax> options = new ArrayList<>();
  private List<String> operands = new ArrayList<>();

  AnnotatedOptions(Object holder) {
    try {
      addAllOf(holder, holder.getClass());
    } catch (IllegalAccessException e) {
      throw new LinkageError("the options are in this package", e);
    }
  }

  List<OptionSyntax> options() {
    return options;
  }

  /** The object's own list, to be added to. */
  List<String> operands() {
    return operands;
  }

  private void addAllOf(Object holder, Class<?> type) throws IllegalAccessException {
    if (type.getSuperclass() != Object.class) {
      addAllOf(holder, type.getSuperclass());
    }
    for (Field field : type.getDeclaredFields()) {
      field.setAccessible(true);
      Option option = field.getAnnotation(Option.class);
      if (option != null) {
        add(option, field.getType(), value -> assign(holder, field, value, option));
      } else if (field.isAnnotationPresent(Mixin.class)) {
        addAllOf(field.get(holder), field.getType());
      } else if (field.isAnnotationPresent(Parameters.class)) {
        operands = strings(holder, field);
      }
    }
    for (Method method : type.getDeclaredMethods()) {
      Option option = method.getAnnotation(Option.class);
      if (option != null) {
        add(option, boolean.class, unused -> call(holder, method));
      }
    }
  }

  private void add(Option option, Class<?> type, OptionSyntax.Setter setter) {
    String label = type == boolean.class ? null : option.paramLabel();
    String fallback = option.arity().equals("0..1") ? option.fallbackValue() : null;
    options.add(new OptionSyntax(List.of(option.names()), label, fallback, "", setter));
  }

  private static void assign(Object holder, Field field, String value, Option option)
      throws UsageException {
    try {
      if (field.getType() == List.class) {
        strings(holder, field).add(value);
      } else {
        field.set(holder, convert(value, field.getType()));
      }
    } catch (NumberFormatException | InvalidPathException e) {
      throw new UsageException(
          "invalid value \"%s\" for option %s".formatted(value, String.join("/", option.names())));
    } catch (IllegalAccessException e) {
      throw new LinkageError(field.toString(), e);
    }
  }

  private static Object convert(String value, Class<?> type) {
    if (type == boolean.class) {
      return true;
    } else if (type == int.class || type == Integer.class) {
      return Integer.valueOf(value);
    }
    return type == Path.class ? Path.of(value) : value;
  }

  private static void call(Object holder, Method method) {
    try {
      method.invoke(holder, true);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(method.toString(), e);
    }
  }

  @SuppressWarnings("unchecked") // HelpTest checks that each list is one of strings.
  private static List<String> strings(Object holder, Field field) throws IllegalAccessException {
    return (List<String>) field.get(holder);
  }
}
