package dev.pgleap.store.s3;

import dev.pgleap.api.PgleapException;
import dev.pgleap.store.http.Signer;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/** Addresses and signs the requests for one bucket. Thread-safe. */
final class Bucket {
  private static final Set<String> STALE_CREDENTIALS =
      Set.of("ExpiredToken", "ExpiredTokenException", "TokenRefreshRequired", "InvalidToken");
  private static final Set<String> WRONG_CREDENTIALS =
      Set.of("InvalidAccessKeyId", "SignatureDoesNotMatch");

  private final String name;
  private final Aws aws;
  private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();
  private volatile String region;
  private volatile AwsCredentialsProvider provider;
  private volatile boolean hadCredentials;

  Bucket(String name, Aws aws) {
    this.name = name;
    this.aws = aws;
    region = aws.region();
    provider = aws.credentials().get();
  }

  String nameOf(String key) {
    return "s3://" + name + '/' + key;
  }

  Signer object(String key) {
    return new Get(key, Map.of(), nameOf(key));
  }

  /** A page of the keys with a prefix; with {@code flat}, only those with no further slash. */
  Signer listing(String prefix, boolean flat, @Nullable String token) {
    Map<String, String> query = new TreeMap<>(Map.of("list-type", "2", "encoding-type", "url"));
    query.put("prefix", prefix);
    if (flat) {
      query.put("delimiter", "/");
    }
    if (token != null) {
      query.put("continuation-token", token);
    }
    return new Get("", query, "the listing of " + nameOf(prefix));
  }

  /** A name with dots would not match the certificate as part of a host name. */
  String root(String inRegion) {
    if (aws.endpoint() != null) {
      return aws.endpoint() + "/" + name;
    }
    String host = "s3." + inRegion + ".amazonaws.com" + (inRegion.startsWith("cn-") ? ".cn" : "");
    return name.matches("[a-z0-9-]{3,63}")
        ? "https://" + name + '.' + host
        : "https://" + host + '/' + name;
  }

  /** The SDK's words may quote a file or a program's output, so they are left out. */
  private AwsCredentials credentials() throws IOException {
    try {
      AwsCredentials credentials = provider.resolveCredentials();
      hadCredentials = true;
      return credentials;
    } catch (RuntimeException e) {
      if (hadCredentials) {
        throw new IOException("could not renew the AWS credentials");
      }
      throw new PgleapException(
          nameOf("") + ": found no usable AWS credentials",
          "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE;"
              + " aws sts get-caller-identity tells what is wrong with a profile");
    }
  }

  private final class Get implements Signer {
    private final String key;
    private final Map<String, String> query;
    private final String shown;

    Get(String key, Map<String, String> query, String shown) {
      this.key = key;
      this.query = query;
      this.shown = shown;
    }

    @Override
    public String name() {
      return shown;
    }

    @Override
    public Request sign() throws IOException {
      String signedFor = region;
      if (!signedFor.matches("[\\w-]+")) {
        throw new PgleapException("the AWS region is not a region's name", "check AWS_REGION");
      }
      String address = root(signedFor);
      if (!key.isEmpty() || URI.create(address).getRawPath().isEmpty()) {
        address += '/' + SdkHttpUtils.urlEncodeIgnoreSlashes(key);
      }
      URI url = URI.create(address);
      // Unlike a URL, a URI has no host if its name holds an underscore.
      URL parts = url.toURL();
      SdkHttpRequest.Builder get =
          SdkHttpRequest.builder()
              .method(SdkHttpMethod.GET)
              .protocol(parts.getProtocol())
              .host(parts.getHost())
              .port(parts.getPort() < 0 ? parts.getDefaultPort() : parts.getPort())
              .encodedPath(url.getRawPath());
      query.forEach(get::putRawQueryParameter);
      AwsCredentials identity = credentials();
      SdkHttpRequest signed =
          signer
              .sign(
                  request ->
                      request
                          .identity(identity)
                          .request(get.build())
                          .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                          .putProperty(AwsV4HttpSigner.REGION_NAME, signedFor)
                          .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                          .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false))
              .request();
      Map<String, String> headers = new HashMap<>();
      signed.forEachHeader((header, values) -> headers.put(header, String.join(",", values)));
      // The JDK would refuse such a header with an exception that quotes it.
      if (headers.values().stream()
          .anyMatch(value -> value.contains("\n") || value.contains("\r"))) {
        throw new PgleapException("the AWS credentials hold a line break", "set them again");
      }
      return new Request(
          URI.create(address + signed.encodedQueryParameters().map(it -> '?' + it).orElse("")),
          headers);
    }

    @Override
    public boolean adaptTo(int status, String code, Function<String, @Nullable String> headers) {
      String actual = headers.apply("x-amz-bucket-region");
      if ((status == 301 || status == 400) && actual != null && actual.matches("[\\w-]+")) {
        region = actual;
        return true;
      }
      if (STALE_CREDENTIALS.contains(code) || WRONG_CREDENTIALS.contains(code)) {
        // They may have been replaced at their source before the provider expected it.
        provider = aws.credentials().get();
        return true;
      }
      return code.equals("RequestTimeout") || code.startsWith("Throttl");
    }

    @Override
    public String hint(int status, String code) {
      if (STALE_CREDENTIALS.contains(code)) {
        return "the AWS credentials have expired; get new ones, or use a profile that renews them";
      }
      if (WRONG_CREDENTIALS.contains(code)) {
        return "check the AWS keys, and that AWS_ENDPOINT_URL names their store";
      }
      return switch (code) {
        case "RequestTimeTooSkewed" -> "set this machine's clock";
        case "InvalidObjectState" -> "the object is in cold storage; restore it in S3 first";
        case "AuthorizationHeaderMalformed", "PermanentRedirect" ->
            "set AWS_REGION to the bucket's region";
        default ->
            status == 403
                ? "check the key, and that these credentials have s3:GetObject and s3:ListBucket"
                : "check the bucket, the key and AWS_ENDPOINT_URL";
      };
    }

    @Override
    public Signer beside(String suffix) {
      return object(key + suffix);
    }
  }
}
