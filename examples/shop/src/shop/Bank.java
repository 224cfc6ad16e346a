package shop;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Stands in for a remote payment service: confirms any amount, after a delay. */
final class Bank {
    private static final int DELAY_MILLIS = 20;

    private Bank() {}

    /** Returns the port that the bank listens on. */
    static int start() throws IOException {
        ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        ExecutorService tellers = Executors.newCachedThreadPool(task -> new Thread(task, "bank"));
        tellers.submit(() -> {
            while (true) {
                Socket customer = listener.accept();
                tellers.submit(() -> confirm(customer));
            }
        });
        return listener.getLocalPort();
    }

    private static Void confirm(Socket customer) throws IOException, InterruptedException {
        try (Socket socket = customer) {
            byte[] amount = new byte[Integer.BYTES];
            new DataInputStream(socket.getInputStream()).readFully(amount);
            Thread.sleep(DELAY_MILLIS);
            socket.getOutputStream().write(amount);
        }
        return null;
    }
}
