package dev.pgleap.db.transport;

import dev.pgleap.api.PgleapException;
import dev.pgleap.db.settings.ConnectionSettings;
import dev.pgleap.db.settings.Parameter;
import java.util.Locale;

/** libpq's {@code sslmode}, from the weakest up. */
public enum TlsMode {
  DISABLE,
  ALLOW,
  PREFER,
  REQUIRE,
  VERIFY_CA,
  VERIFY_FULL;

  public static TlsMode of(ConnectionSettings settings) throws PgleapException {
    boolean systemRoots = usesSystemRoots(settings);
    TlsMode unnamed = settings.is(Parameter.REQUIRESSL, "1") ? REQUIRE : PREFER;
    TlsMode mode =
        settings
            .find(Parameter.SSLMODE)
            .map(name -> valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_')))
            .orElse(systemRoots ? VERIFY_FULL : unnamed);
    if (systemRoots && mode != VERIFY_FULL) {
      throw new PgleapException(
          "sslrootcert=system proves nothing unless the host name is checked",
          "use sslmode=verify-full");
    }
    if (settings.is(Parameter.SSLNEGOTIATION, "direct") && !mode.requiresTls()) {
      throw new PgleapException(
          "sslnegotiation=direct cannot fall back to a connection without TLS",
          "use sslmode=require or stronger");
    }
    return mode;
  }

  static boolean usesSystemRoots(ConnectionSettings settings) {
    return settings.find(Parameter.SSLROOTCERT).orElse("").equals("system");
  }

  boolean requiresTls() {
    return compareTo(REQUIRE) >= 0;
  }

  boolean requiresRoots() {
    return compareTo(VERIFY_CA) >= 0;
  }
}
