package dev.pgleap.db.settings;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** libpq 18's connection parameters, their environment variables and the values we can honour. */
public enum Parameter {
  HOST("PGHOST"),
  HOSTADDR("PGHOSTADDR"),
  PORT("PGPORT"),
  DBNAME("PGDATABASE"),
  USER("PGUSER"),
  PASSWORD("PGPASSWORD"),
  PASSFILE("PGPASSFILE"),
  SERVICE("PGSERVICE"),
  OPTIONS("PGOPTIONS"),
  APPLICATION_NAME("PGAPPNAME"),
  FALLBACK_APPLICATION_NAME(""),
  CONNECT_TIMEOUT("PGCONNECT_TIMEOUT"),
  /** The archive's encoding replaces it, as in pg_restore. */
  CLIENT_ENCODING("PGCLIENTENCODING"),
  KEEPALIVES(""),
  KEEPALIVES_IDLE(""),
  KEEPALIVES_INTERVAL(""),
  KEEPALIVES_COUNT(""),
  REQUIREPEER("PGREQUIREPEER"),
  REQUIRE_AUTH("PGREQUIREAUTH"),
  CHANNEL_BINDING("PGCHANNELBINDING", "prefer", "disable", "require"),
  TARGET_SESSION_ATTRS(
      "PGTARGETSESSIONATTRS",
      "any",
      "read-write",
      "read-only",
      "primary",
      "standby",
      "prefer-standby"),
  LOAD_BALANCE_HOSTS("PGLOADBALANCEHOSTS", "disable", "random"),
  SSLMODE("PGSSLMODE", "prefer", "disable", "allow", "require", "verify-ca", "verify-full"),
  REQUIRESSL("PGREQUIRESSL", "0", "1"),
  SSLNEGOTIATION("PGSSLNEGOTIATION", "postgres", "direct"),
  SSLROOTCERT("PGSSLROOTCERT"),
  SSLCRL("PGSSLCRL"),
  SSLCRLDIR("PGSSLCRLDIR"),
  SSLCERT("PGSSLCERT"),
  SSLKEY("PGSSLKEY"),
  SSLPASSWORD(""),
  SSLCERTMODE("PGSSLCERTMODE", "allow", "disable", "require"),
  SSLSNI("PGSSLSNI", "1", "0"),
  /** No server since 14 compresses, whatever the client asks. */
  SSLCOMPRESSION("PGSSLCOMPRESSION", "0", "1"),
  SSL_MIN_PROTOCOL_VERSION("PGSSLMINPROTOCOLVERSION", "TLSv1.2", "TLSv1.3", "TLSv1.1", "TLSv1"),
  SSL_MAX_PROTOCOL_VERSION("PGSSLMAXPROTOCOLVERSION", "TLSv1.3", "TLSv1.2"),
  MIN_PROTOCOL_VERSION("PGMINPROTOCOLVERSION", "3.0"),
  MAX_PROTOCOL_VERSION("PGMAXPROTOCOLVERSION", "3.0", "3.2", "latest"),
  GSSENCMODE("PGGSSENCMODE", "prefer", "disable"),
  GSSDELEGATION("PGGSSDELEGATION", "0"),
  KRBSRVNAME("PGKRBSRVNAME", "postgres"),
  TCP_USER_TIMEOUT("", "0"),
  REPLICATION("", "0", "false", "off", "no"),
  GSSLIB("PGGSSLIB", ""),
  SSLKEYLOGFILE("", ""),
  SCRAM_CLIENT_KEY("", ""),
  SCRAM_SERVER_KEY("", ""),
  OAUTH_ISSUER("", ""),
  OAUTH_CLIENT_ID("", ""),
  OAUTH_CLIENT_SECRET("", ""),
  OAUTH_SCOPE("", "");

  private final String variable;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> choices;

  /**
   * Declares a parameter.
   *
   * @param variable its environment variable, or empty
   * @param choices the default and then the other values that we honour; none if any text will do,
   *     and only the empty one if the parameter is refused
   */
  Parameter(String variable, String... choices) {
    this.variable = variable;
    this.choices = List.of(choices);
  }

  static Optional<Parameter> named(String keyword) {
    return Arrays.stream(values()).filter(known -> known.keyword().equals(keyword)).findFirst();
  }

  public String keyword() {
    return name().toLowerCase(Locale.ROOT);
  }

  String variable() {
    return variable;
  }

  List<String> choices() {
    return choices;
  }

  boolean isSecret() {
    return this == PASSWORD
        || this == SSLPASSWORD
        || this == OAUTH_CLIENT_SECRET
        || this == SCRAM_CLIENT_KEY
        || this == SCRAM_SERVER_KEY;
  }
}
