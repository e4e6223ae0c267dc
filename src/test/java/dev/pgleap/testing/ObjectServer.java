package dev.pgleap.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLServerSocket;

/** Serves one file on loopback as an object store does, with whatever faults a test adds. */
public final class ObjectServer implements AutoCloseable {
  /** Stands for the signature in {@link #url}, which no message may show. */
  public static final String SECRET = "s3cr3t";

  private final Path file;
  private final ServerSocket listener;
  private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
  private final List<Exchange> exchanges = new CopyOnWriteArrayList<>();
  private final AtomicInteger count = new AtomicInteger();
  private final AtomicLong bytesSent = new AtomicLong();
  private volatile Consumer<Exchange> fault = exchange -> {};

  public ObjectServer(Path file) throws IOException {
    this(file, ServerSocketFactory.getDefault());
  }

  public ObjectServer(Path file, ServerSocketFactory sockets) throws IOException {
    this.file = file;
    listener = sockets.createServerSocket(0, 100, InetAddress.getLoopbackAddress());
    inBackground(this::acceptClients);
  }

  /** Lets {@code fault} alter each right answer before it is sent. */
  public ObjectServer with(Consumer<Exchange> fault) {
    this.fault = fault;
    return this;
  }

  /** The URL without its query, as messages show it. */
  public String name() {
    String scheme = listener instanceof SSLServerSocket ? "https" : "http";
    return scheme + "://" + Server.HOST + ":" + listener.getLocalPort() + "/bucket/backup.dump";
  }

  public String url() {
    return name() + "?Signature=" + SECRET;
  }

  public List<Exchange> exchanges() {
    return exchanges;
  }

  public long bytesSent() {
    return bytesSent.get();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket client : clients) {
      client.close();
    }
  }

  /** A request, and the answer that is about to be sent. */
  public static final class Exchange {
    /** From 0, in order of arrival. */
    public final int number;

    public final String requestLine;
    public final Map<String, String> request = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    public final Map<String, String> response = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private final long size;
    private int status;
    private long from;
    private long to;
    private String page = "";
    private long cutAfter = Long.MAX_VALUE;
    private boolean stalls;

    private Exchange(int number, String requestLine, long size) {
      this.number = number;
      this.requestLine = requestLine;
      this.size = size;
    }

    /** Answers with a status and a page in place of the file. */
    public void fail(int status, String page) {
      answer(status, 0, 0);
      this.page = page;
      response.put("Content-Length", String.valueOf(page.length()));
    }

    public void status(int status) {
      this.status = status;
    }

    public void redirect(String location) {
      fail(302, "");
      response.put("Location", location);
    }

    public void sendWhole() {
      answer(200, 0, size);
    }

    public void sendRange(long from, long to) {
      answer(206, from, Math.min(to, size));
      response.put("Content-Range", "bytes " + from + "-" + (this.to - 1) + "/" + size);
    }

    /** The first byte of the answer. */
    public long from() {
      return from;
    }

    /** One past its last byte. */
    public long to() {
      return to;
    }

    /** Hangs up after that many bytes of the body; before the headers if it is negative. */
    public void dropAfter(long bytes) {
      cutAfter = bytes;
    }

    /** As {@link #dropAfter}, but falls silent. */
    public void stallAfter(long bytes) {
      cutAfter = bytes;
      stalls = true;
    }

    private void answer(int status, long from, long to) {
      this.status = status;
      this.from = from;
      this.to = to;
      response.remove("Content-Range");
      response.put("Content-Length", String.valueOf(to - from));
    }

    private void answerRightly() {
      response.put("ETag", "\"v1\"");
      String[] range = request.getOrDefault("Range", "").split("[=-]", -1);
      if (range.length < 3) {
        sendWhole();
      } else if (Long.parseLong(range[1]) >= size) {
        fail(416, "");
      } else {
        sendRange(Long.parseLong(range[1]), Long.parseLong(range[2]) + 1);
      }
    }
  }

  private interface Task {
    void run() throws IOException;
  }

  private static void inBackground(Task task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (IOException expected) {
                // The client hung up, or the server was closed.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  private void acceptClients() throws IOException {
    while (true) {
      Socket client = listener.accept();
      clients.add(client);
      inBackground(() -> serve(client));
    }
  }

  private void serve(Socket client) throws IOException {
    try (client) {
      client.setTcpNoDelay(true);
      BufferedReader in =
          new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
      for (String first = in.readLine(); first != null; first = in.readLine()) {
        Exchange exchange = new Exchange(count.getAndIncrement(), first, Files.size(file));
        for (String line = in.readLine(); line != null && !line.isEmpty(); line = in.readLine()) {
          String[] header = line.split(": ", 2);
          exchange.request.put(header[0], header[header.length - 1]);
        }
        exchanges.add(exchange);
        exchange.answerRightly();
        fault.accept(exchange);
        send(exchange, client.getOutputStream());
        boolean cut = exchange.cutAfter < exchange.to - exchange.from;
        if ((cut && !exchange.stalls) || !exchange.response.containsKey("Content-Length")) {
          return;
        }
      }
    }
  }

  private void send(Exchange exchange, OutputStream out) throws IOException {
    if (exchange.cutAfter < 0) {
      return;
    }
    StringBuilder head = new StringBuilder("HTTP/1.1 " + exchange.status + " Status\r\n");
    exchange.response.forEach((name, value) -> head.append(name + ": " + value + "\r\n"));
    out.write((head + "\r\n" + exchange.page).getBytes(ISO_8859_1));
    try (RandomAccessFile data = new RandomAccessFile(file.toFile(), "r")) {
      data.seek(exchange.from);
      byte[] buffer = new byte[64 << 10];
      for (long left = Math.min(exchange.to - exchange.from, exchange.cutAfter); left > 0; ) {
        int length = (int) Math.min(left, buffer.length);
        data.readFully(buffer, 0, length);
        bytesSent.addAndGet(length);
        out.write(buffer, 0, length);
        left -= length;
      }
    }
  }
}
