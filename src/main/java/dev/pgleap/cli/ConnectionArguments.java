package dev.pgleap.cli;

import dev.pgleap.api.ConnectionOptions;
import dev.pgleap.api.ConnectionOptions.Ask;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** pg_restore's connection options. */
final class ConnectionArguments {
  @Option(
      names = {"-h", "--host"},
      paramLabel = "HOSTNAME",
      description = "The server's host name or socket directory.")
  private @Nullable String host;

  @Option(
      names = {"-p", "--port"},
      paramLabel = "PORT",
      description = "The server's port.")
  private @Nullable String port;

  @Option(
      names = {"-U", "--username"},
      paramLabel = "NAME",
      description = "The role to log in as.")
  private @Nullable String user;

  // Of -w and -W, the later one wins.
  private Ask ask = Ask.WHEN_NEEDED;

  @Option(
      names = {"-w", "--no-password"},
      description = "Never ask for a password.")
  void neverAsk(boolean given) {
    if (given) {
      ask = Ask.NEVER;
    }
  }

  @Option(
      names = {"-W", "--password"},
      description = "Ask for a password before connecting.")
  void alwaysAsk(boolean given) {
    if (given) {
      ask = Ask.ALWAYS;
    }
  }

  /** With no terminal a password is read from standard input, unless the archive comes there. */
  ConnectionOptions options(
      String dbname, Map<String, String> environment, boolean archiveOnStandardInput) {
    ConnectionOptions.Builder options =
        ConnectionOptions.builder()
            .database(dbname)
            .environment(environment)
            .passwordPrompt(ask, new TerminalPrompt(archiveOnStandardInput));
    if (host != null) {
      options.host(host);
    }
    if (port != null) {
      options.port(port);
    }
    if (user != null) {
      options.user(user);
    }
    return options.build();
  }
}
