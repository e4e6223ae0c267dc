package dev.pgleap.api;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a server, by libpq's rules. A parameter is taken from the first of these that has
 * it: the connection string, this object, the service file, the {@code PG*} variables. Immutable.
 */
public final class ConnectionOptions {
  /** When to ask for a password. */
  public enum Ask {
    /** Fail if the server wants a password and none is configured, as with {@code -w}. */
    NEVER,
    /** Ask if the server wants a password and none is configured. */
    WHEN_NEEDED,
    /** Ask before the first connection, as with {@code -W}. */
    ALWAYS
  }

  /** Gets a password from a person. One answer serves all connections of a restore. */
  @FunctionalInterface
  public interface PasswordPrompt {
    /**
     * Asks for the password.
     *
     * @return what was typed; empty if nothing was
     * @throws IOException if nobody can be asked
     */
    String read() throws IOException;
  }

  private final @Nullable String database;
  private final @Nullable String host;
  private final @Nullable String port;
  private final @Nullable String user;
  private final @Nullable String password;
  private final Map<String, String> environment;
  private final Ask ask;
  private final PasswordPrompt prompt;

  private ConnectionOptions(Builder builder) {
    database = builder.database;
    host = builder.host;
    port = builder.port;
    user = builder.user;
    password = builder.password;
    environment = Map.copyOf(builder.environment);
    ask = builder.ask;
    prompt = builder.prompt;
  }

  /**
   * {@return options that take all else from this process's environment, and never prompt}
   *
   * @param database as for {@link Builder#database}
   */
  public static ConnectionOptions of(String database) {
    return builder().database(database).build();
  }

  /** {@return a builder that starts from this process's environment and never prompts} */
  public static Builder builder() {
    return new Builder();
  }

  /** {@return the database name or connection string, which may hold a password} */
  public Optional<String> database() {
    return Optional.ofNullable(database);
  }

  /** {@return the host names or socket directories, separated by commas} */
  public Optional<String> host() {
    return Optional.ofNullable(host);
  }

  /** {@return the ports, separated by commas} */
  public Optional<String> port() {
    return Optional.ofNullable(port);
  }

  /** {@return the role to log in as} */
  public Optional<String> user() {
    return Optional.ofNullable(user);
  }

  /** {@return the password} */
  public Optional<String> password() {
    return Optional.ofNullable(password);
  }

  /** {@return where the {@code PG*} variables and {@code HOME} are looked up} */
  public Map<String, String> environment() {
    return environment;
  }

  /** {@return when {@link #prompt} is used} */
  public Ask ask() {
    return ask;
  }

  /** {@return the way to ask for a password} */
  public PasswordPrompt prompt() {
    return prompt;
  }

  /** Collects options. */
  public static final class Builder {
    private @Nullable String database;
    private @Nullable String host;
    private @Nullable String port;
    private @Nullable String user;
    private @Nullable String password;
    private Map<String, String> environment = System.getenv();
    private Ask ask = Ask.NEVER;
    private PasswordPrompt prompt = () -> "";

    private Builder() {}

    /**
     * Names the target, as {@code -d} does.
     *
     * @param database a database name, a {@code keyword=value} string, a {@code postgresql://} URI
     *     or a {@code jdbc:postgresql:} URL
     * @return this builder
     */
    public Builder database(String database) {
      this.database = database;
      return this;
    }

    /**
     * Sets the host, as {@code -h} does.
     *
     * @param host a name, address or socket directory; or several, separated by commas
     * @return this builder
     */
    public Builder host(String host) {
      this.host = host;
      return this;
    }

    /**
     * Sets the port of every host.
     *
     * @param port the port
     * @return this builder
     */
    public Builder port(int port) {
      return port(Integer.toString(port));
    }

    /**
     * Sets the port, as {@code -p} does.
     *
     * @param port a number, or one for each host, separated by commas
     * @return this builder
     */
    public Builder port(String port) {
      this.port = port;
      return this;
    }

    /**
     * Sets the role to log in as, as {@code -U} does.
     *
     * @param user the role's name
     * @return this builder
     */
    public Builder user(String user) {
      this.user = user;
      return this;
    }

    /**
     * Sets the password.
     *
     * @param password the role's password
     * @return this builder
     */
    public Builder password(String password) {
      this.password = password;
      return this;
    }

    /**
     * Replaces the process's environment as the source of the {@code PG*} variables and {@code
     * HOME}.
     *
     * @param environment the variables
     * @return this builder
     */
    public Builder environment(Map<String, String> environment) {
      this.environment = environment;
      return this;
    }

    /**
     * Lets pgleap ask for a password.
     *
     * @param ask when to ask
     * @param prompt how to ask
     * @return this builder
     */
    public Builder passwordPrompt(Ask ask, PasswordPrompt prompt) {
      this.ask = ask;
      this.prompt = prompt;
      return this;
    }

    /** {@return the options} */
    public ConnectionOptions build() {
      return new ConnectionOptions(this);
    }
  }
}
