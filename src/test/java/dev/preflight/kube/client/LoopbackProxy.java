package dev.preflight.kube.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ServerSocketFactory;

/** A CONNECT and SOCKS5 proxy that leads to one port on loopback, whatever it is asked for. */
final class LoopbackProxy implements AutoCloseable {
  /** For each tunnel, the host that was asked for and the client's first bytes. */
  final List<String> tunnels = new CopyOnWriteArrayList<>();

  private final ServerSocket listener;
  private final String login;
  private final int target;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** An empty {@code login} lets everyone through. */
  LoopbackProxy(ServerSocketFactory sockets, String login, int target) throws IOException {
    this(sockets.createServerSocket(0, 50, InetAddress.getLoopbackAddress()), login, target);
  }

  LoopbackProxy(ServerSocket listener, String login, int target) {
    this.listener = listener;
    this.login = login;
    this.target = target;
    threads.execute(this::accept);
  }

  String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        threads.execute(() -> serve(client));
      }
    } catch (IOException closed) {
      threads.shutdownNow();
    }
  }

  private void serve(Socket client) {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
      DataInputStream in = new DataInputStream(client.getInputStream());
      OutputStream out = client.getOutputStream();
      String host = in.readByte() == 5 ? socks(in, out) : connect(in, out);
      byte[] hello = new byte[1 << 14];
      int length = Math.max(0, in.read(hello));
      tunnels.add(host + " " + new String(hello, 0, length, ISO_8859_1));
      server.getOutputStream().write(hello, 0, length);
      var unused = threads.submit(() -> server.getInputStream().transferTo(out));
      in.transferTo(server.getOutputStream());
    } catch (IOException refusedOrOver) {
      // The client sees the connection end.
    }
  }

  private String connect(DataInputStream in, OutputStream out) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      head.append((char) in.readByte());
    }
    if (head.indexOf(Base64.getEncoder().encodeToString(login.getBytes(ISO_8859_1))) < 0) {
      out.write(
          "HTTP/1.1 407 No\r\nProxy-Authenticate: Basic realm=\"test\"\r\nContent-Length: 0\r\n\r\n"
              .getBytes(ISO_8859_1));
      throw new IOException("wrong password");
    }
    out.write("HTTP/1.1 200 OK\r\n\r\n".getBytes(ISO_8859_1));
    return head.toString().split(" ", -1)[1];
  }

  private String socks(DataInputStream in, OutputStream out) throws IOException {
    counted(in);
    out.write(new byte[] {5, (byte) (login.isEmpty() ? 0 : 2)});
    if (!login.isEmpty()) {
      in.skipNBytes(1);
      if (!login.equals(counted(in) + ":" + counted(in))) {
        throw new IOException("wrong password");
      }
      out.write(new byte[] {1, 0});
    }
    in.skipNBytes(3);
    String host =
        in.readByte() == 3
            ? counted(in)
            : InetAddress.getByAddress(in.readNBytes(4)).getHostAddress();
    in.skipNBytes(2);
    out.write(new byte[] {5, 0, 0, 1, 0, 0, 0, 0, 0, 0});
    return host;
  }

  private static String counted(DataInputStream in) throws IOException {
    return new String(in.readNBytes(in.readUnsignedByte()), ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
