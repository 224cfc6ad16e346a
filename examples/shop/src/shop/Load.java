package shop;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Sends customers to a running {@link Shop}, then reports throughput and latency. */
public final class Load {
    private static final String[] SEARCHES = {"coper-ketle", "walnut-trey", "ceramik-teapot", "granit-candlestik"};

    private final int port = Integer.getInteger("shop.port", 8080);
    private final int rate = Integer.getInteger("load.rate", 100);
    private final long start = System.nanoTime();
    private final long end = start + TimeUnit.SECONDS.toNanos(Integer.getInteger("load.seconds", 10));
    private final AtomicLong sent = new AtomicLong();
    private final Random random = new Random(1);

    private Load() {}

    public static void main(String[] args) throws InterruptedException, ExecutionException {
        int clients = Integer.getInteger("load.clients", 16);
        System.setProperty("http.maxConnections", String.valueOf(clients));
        Load load = new Load();
        Callable<List<Long>> client = load::browse;
        ExecutorService pool = Executors.newFixedThreadPool(clients);
        List<Future<List<Long>>> results = pool.invokeAll(Collections.nCopies(clients, client));
        pool.shutdown();

        List<Long> latencies = new ArrayList<>();
        for (Future<List<Long>> result : results) {
            latencies.addAll(result.get());
        }
        load.report(latencies);
    }

    /** Latency counts from when a request was due, so that a stalled server cannot hide its queue. */
    private List<Long> browse() throws IOException, InterruptedException {
        List<Long> latencies = new ArrayList<>();
        for (long due = nextDue(); due < end && System.nanoTime() < end; due = nextDue()) {
            TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
            fetch(nextPage());
            latencies.add(System.nanoTime() - due);
        }
        return latencies;
    }

    private long nextDue() {
        return rate == 0 ? System.nanoTime() : start + TimeUnit.SECONDS.toNanos(sent.getAndIncrement()) / rate;
    }

    private String nextPage() {
        int percent = random.nextInt(100);
        if (percent < 65) {
            return "/search?" + SEARCHES[random.nextInt(SEARCHES.length)];
        }
        if (percent < 95) {
            return "/checkout?" + (1 + random.nextInt(3));
        }
        return percent < 99 ? "/export" : "/checkout?two";
    }

    private void fetch(String page) throws IOException {
        URI uri = URI.create("http://localhost:" + port + page);
        HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
        connection.setReadTimeout(10_000);
        boolean refused = connection.getResponseCode() >= 400;
        try (InputStream body = refused ? connection.getErrorStream() : connection.getInputStream()) {
            byte[] buffer = new byte[8192];
            while (body.read(buffer) >= 0) {
                // Only a connection that was read to its end is reused.
            }
        }
    }

    private void report(List<Long> latencies) {
        double seconds = (System.nanoTime() - start) / 1e9;
        Collections.sort(latencies);
        System.out.printf(Locale.ROOT, "requests %d%n", latencies.size());
        System.out.printf(Locale.ROOT, "throughput %.1f per second%n", latencies.size() / seconds);
        for (int percentile : new int[] {50, 95, 99}) {
            int rank = (int) Math.ceil(latencies.size() * percentile / 100.0);
            System.out.printf(Locale.ROOT, "p%d %.1f ms%n", percentile, latencies.get(rank - 1) / 1e6);
        }
    }
}
