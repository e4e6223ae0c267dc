package dev.pgleap.db.settings;

import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.ConnectionOptions.Ask;
import dev.pgleap.api.MessageListener;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the password: the one typed, else the configured one, else the password file's. */
public final class Passwords {
  private final ConnectionSettings settings;
  private final ConnectionOptions options;
  private final MessageListener messages;
  private @Nullable PasswordFile file;
  private @Nullable String typed;

  public Passwords(
      ConnectionSettings settings, ConnectionOptions options, MessageListener messages) {
    this.settings = settings;
    this.options = options;
    this.messages = messages;
  }

  /** The password is empty if there is none. */
  public synchronized Password find(Host host, String database) throws IOException {
    if (options.ask() == Ask.ALWAYS) {
      ask();
    }
    if (typed != null && !typed.isEmpty()) {
      return new Password(typed, "the prompt");
    }
    Optional<String> configured = settings.find(Parameter.PASSWORD);
    if (configured.isPresent()) {
      return new Password(configured.get(), "PGPASSWORD or the password parameter");
    }
    if (file == null) {
      file = PasswordFile.read(settings.passwordFile(), messages);
    }
    return file.find(host.passwordFileNames(), host.port(), database, settings.user())
        .orElse(new Password("", "nowhere"));
  }

  /** Asks unless that is forbidden or has been done. Returns whether there is an answer. */
  public synchronized boolean ask() throws IOException {
    if (options.ask() != Ask.NEVER && typed == null) {
      typed = options.prompt().read();
    }
    return typed != null && !typed.isEmpty();
  }
}
