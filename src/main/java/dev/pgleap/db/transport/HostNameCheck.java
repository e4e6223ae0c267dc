package dev.pgleap.db.transport;

import java.io.IOException;
import java.net.InetAddress;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;

/**
 * Checks a certificate's names as libpq does for {@code verify-full}. The JDK's check for HTTPS
 * turns down an address in the common name, which libpq accepts.
 */
final class HostNameCheck {
  private static final int DNS_NAME = 2;
  private static final int IP_ADDRESS = 7;

  private HostNameCheck() {}

  static void require(String host, X509Certificate certificate)
      throws IOException, CertificateParsingException, InvalidNameException {
    boolean numeric = isAddress(host);
    List<String> names = alternativeNames(certificate, DNS_NAME);
    List<String> addresses = alternativeNames(certificate, IP_ADDRESS);
    if ((numeric ? addresses : names).isEmpty()) {
      names.addAll(commonName(certificate));
    }
    if (names.stream().anyMatch(name -> matches(name, host))
        || (numeric && addresses.contains(InetAddress.getByName(host).getHostAddress()))) {
      return;
    }
    names.addAll(addresses);
    throw new Tls.Failure(
        "the server's certificate for " + names + " does not match host name \"" + host + "\"",
        "connect by one of those names; hostaddr can give the address",
        null);
  }

  static boolean isAddress(String host) {
    return host.matches("\\d{1,3}(\\.\\d{1,3}){3}|.*:.*");
  }

  /** A leading {@code *.} stands for one label. */
  private static boolean matches(String name, String host) {
    int dot = host.indexOf('.');
    return name.equalsIgnoreCase(host)
        || (dot > 0 && name.length() > 2 && name.equalsIgnoreCase("*" + host.substring(dot)));
  }

  private static List<String> alternativeNames(X509Certificate certificate, int type)
      throws CertificateParsingException {
    return Stream.ofNullable(certificate.getSubjectAlternativeNames())
        .flatMap(Collection::stream)
        .filter(entry -> entry.get(0).equals(type))
        .map(entry -> entry.get(1).toString())
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static List<String> commonName(X509Certificate certificate) throws InvalidNameException {
    return new LdapName(certificate.getSubjectX500Principal().getName())
        .getRdns().stream()
            .filter(part -> part.getType().equals("CN"))
            .map(part -> part.getValue().toString())
            .limit(1)
            .toList();
  }
}
