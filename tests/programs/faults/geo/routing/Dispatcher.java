package geo.routing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Fault: Geocoder.locate asks a slow server about each stop of a route. */
public final class Dispatcher {
    static volatile int distance;

    public static void main(String[] args) throws IOException {
        ExecutorService planners = Executors.newCachedThreadPool();
        ExecutorService remote = Executors.newCachedThreadPool(task -> new Thread(task, "map-server"));
        try (ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            for (int planner = 0; planner < 3; planner++) {
                Geocoder geocoder = new Geocoder(new Socket(server.getInetAddress(), server.getLocalPort()));
                Socket accepted = server.accept();
                remote.submit(() -> answerSlowly(accepted));
                planners.submit(() -> planRoutes(geocoder));
            }
        }
        System.out.println("running");
    }

    private static Void planRoutes(Geocoder geocoder) throws IOException {
        for (int stop = 0; ; stop++) {
            distance += Math.abs(geocoder.locate(stop) - geocoder.locate(stop + 1));
        }
    }

    private static Void answerSlowly(Socket client) throws IOException, InterruptedException {
        while (true) {
            int stop = client.getInputStream().read();
            Thread.sleep(120);
            client.getOutputStream().write(stop * 7);
        }
    }
}

final class Geocoder {
    private final Socket server;

    Geocoder(Socket server) {
        this.server = server;
    }

    int locate(int stop) throws IOException {
        server.getOutputStream().write(stop);
        return server.getInputStream().read();
    }
}
