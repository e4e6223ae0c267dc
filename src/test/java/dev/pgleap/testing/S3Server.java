package dev.pgleap.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * rclone's S3 server on loopback, behind an HTTP proxy that records requests and injects faults.
 */
public final class S3Server implements AutoCloseable {
  public static final String SECRET = "test-s3cr3t";

  private final Path root = Scratch.folder();
  private final Path home = Scratch.folder();
  private final String address = Server.HOST + ":" + Server.freePort();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer proxy;
  private final Running rclone;
  private volatile Fault fault = exchange -> false;

  /** Returns whether it has answered in the server's place. */
  public interface Fault {
    boolean answer(HttpExchange exchange) throws IOException;
  }

  /** It takes the keys {@code first} and {@code second}. */
  public S3Server() throws IOException {
    Files.createDirectory(bucket());
    rclone =
        rclone("serve", "s3", "--addr", address, "--dir-cache-time", "0s", root)
            .with("--auth-key", "first," + SECRET, "--auth-key", "second," + SECRET)
            .start();
    // The client retries until the server is up.
    rclone("lsf", "store:bucket").run().succeeded();
    proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
    proxy.createContext("/", this::serve);
    proxy.setExecutor(threads);
    proxy.start();
  }

  /** The folder that is {@code s3://bucket}. */
  public Path bucket() {
    return root.resolve("bucket");
  }

  /** Where pgleap finds {@code .aws}. */
  public Path home() {
    return home;
  }

  public String proxy() {
    return "http://" + Server.HOST + ":" + proxy.getAddress().getPort();
  }

  /** The paths and queries since the last {@link #reset}. */
  public List<String> requests() {
    return requests;
  }

  public void reset(Fault next) {
    requests.clear();
    fault = next;
  }

  public String presign(String key, String validity) {
    return rclone("link", "--expire", validity, "store:bucket/" + key)
        .run()
        .succeeded()
        .out()
        .strip();
  }

  /** A process, since the SDK reads the real environment. It can reach only this server. */
  public Command pgleap(Object... arguments) {
    return reaching(Pgleap.inNewJvm(arguments));
  }

  /** Gives a command the environment in which it finds this server, and no other. */
  public Command reaching(Command command) {
    return isolated(command)
        .env("AWS_ACCESS_KEY_ID", "first")
        .env("AWS_SECRET_ACCESS_KEY", SECRET)
        .env("AWS_REGION", "eu-west-1")
        .env("AWS_ENDPOINT_URL", "http://" + address)
        .env("http_proxy", proxy())
        .env("https_proxy", proxy());
  }

  /** Sends an S3 error page, and returns true. */
  public static boolean refuse(HttpExchange exchange, int status, String code) throws IOException {
    return send(
        exchange,
        status,
        "<Error><Code>" + code + "</Code><Message>" + SECRET + "</Message></Error>");
  }

  /** Returns true. */
  public static boolean send(HttpExchange exchange, int status, String page) throws IOException {
    byte[] bytes = page.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
    return true;
  }

  @Override
  public void close() {
    proxy.stop(0);
    threads.shutdown();
    rclone.close();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      URI url = exchange.getRequestURI();
      String target = url.getRawPath() + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery());
      requests.add(target);
      if (fault.answer(exchange)) {
        return;
      }
      HttpURLConnection server =
          (HttpURLConnection)
              URI.create("http://" + address + target).toURL().openConnection(Proxy.NO_PROXY);
      exchange
          .getRequestHeaders()
          .forEach((name, values) -> server.setRequestProperty(name, values.get(0)));
      int status = server.getResponseCode();
      for (String name : List.of("ETag", "Content-Range", "Last-Modified")) {
        if (server.getHeaderField(name) != null) {
          exchange.getResponseHeaders().set(name, server.getHeaderField(name));
        }
      }
      try (InputStream body = status < 400 ? server.getInputStream() : server.getErrorStream()) {
        byte[] bytes = body == null ? new byte[0] : body.readAllBytes();
        exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
        exchange.getResponseBody().write(bytes);
      }
    }
  }

  private Command rclone(Object... arguments) {
    return isolated(Command.of(Tools.find("rclone"), "--config", "/dev/null", arguments))
        .env("RCLONE_CONFIG_STORE_TYPE", "s3")
        .env("RCLONE_CONFIG_STORE_PROVIDER", "Rclone")
        .env("RCLONE_CONFIG_STORE_REGION", "eu-west-1")
        .env("RCLONE_CONFIG_STORE_ENDPOINT", "http://" + address)
        .env("RCLONE_CONFIG_STORE_ACCESS_KEY_ID", "first")
        .env("RCLONE_CONFIG_STORE_SECRET_ACCESS_KEY", SECRET);
  }

  /** So that it never looks for a cloud's credentials, or finds the developer's. */
  private Command isolated(Command command) {
    String[] inherited =
        System.getenv().keySet().stream()
            .filter(name -> name.matches("(?i)AWS_.*|.*_proxy"))
            .toArray(String[]::new);
    return command.withoutEnv(inherited).env("HOME", home).env("AWS_EC2_METADATA_DISABLED", "true");
  }
}
