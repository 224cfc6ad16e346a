import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Fault: Exchange.quote asks a slow server, whose port is a high one and which main starts too. */
public final class Exchange {
    public static void main(String[] args) throws IOException {
        ExecutorService threads = Executors.newCachedThreadPool();
        ServerSocket market = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        for (int trader = 0; trader < 3; trader++) {
            threads.submit(() -> {
                while (true) {
                    try (Socket client = market.accept()) {
                        Thread.sleep(60);
                        client.getOutputStream().write(1);
                    }
                }
            });
            threads.submit(() -> {
                while (true) {
                    quote(market.getLocalPort());
                }
            });
        }
        // One acceptor always waits, so that samples show it.
        threads.submit(() -> new ServerSocket(0, 0, InetAddress.getLoopbackAddress()).accept());
        System.out.println("running");
    }

    private static int quote(int port) throws IOException {
        try (Socket market = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return market.getInputStream().read();
        }
    }
}
