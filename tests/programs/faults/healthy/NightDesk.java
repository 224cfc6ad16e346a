package healthy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A server with no customers: an idle pool, a blocked accept, and a reader that gets only heartbeats. */
public final class NightDesk {
    static volatile int heartbeats;

    public static void main(String[] args) throws IOException, InterruptedException {
        ExecutorService clerks = Executors.newFixedThreadPool(6);
        ExecutorService connections = Executors.newCachedThreadPool();
        try (ServerSocket door = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
                Socket peer = new Socket(door.getInetAddress(), door.getLocalPort())) {
            connections.submit(() -> {
                while (true) {
                    Socket accepted = door.accept();
                    connections.submit(() -> listen(accepted, clerks));
                }
            });
            System.out.println("running");
            while (true) {
                peer.getOutputStream().write(1);
                Thread.sleep(700);
            }
        }
    }

    private static Void listen(Socket connection, ExecutorService clerks) throws IOException {
        while (connection.getInputStream().read() >= 0) {
            clerks.execute(() -> heartbeats++);
        }
        return null;
    }
}
