package loom;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.locks.LockSupport;

/** Fault: Weather.forecast asks a slow server through HttpClient, whose callers read no socket themselves. */
public final class Weather {
    public static void main(String[] args) throws IOException, InterruptedException {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            LockSupport.parkNanos(80_000_000);
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.start();
        URI station = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
        try (HttpClient client = HttpClient.newHttpClient()) {
            forecast(client, station);
            System.out.println("running");
            while (true) {
                forecast(client, station);
            }
        }
    }

    private static void forecast(HttpClient client, URI station) throws IOException, InterruptedException {
        client.send(HttpRequest.newBuilder(station).build(), HttpResponse.BodyHandlers.discarding());
    }
}
