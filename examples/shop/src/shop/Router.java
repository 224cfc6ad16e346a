package shop;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Hands each request to its page, and records it as a {@link RequestEvent}. */
final class Router implements HttpHandler {
    interface Page {
        String render(String query) throws IOException;
    }

    private final Map<String, Page> pages = new HashMap<>();
    private final AtomicLong requestIds = new AtomicLong();
    private final Visits visits;

    Router(Visits visits) {
        this.visits = visits;
    }

    void add(String path, Page page) {
        pages.put(path, page);
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        RequestEvent event = new RequestEvent();
        event.begin();
        event.requestId = requestIds.incrementAndGet();
        event.path = exchange.getRequestURI().getPath();
        try {
            visits.remember(event.requestId, event.path);
            dispatch(exchange, pages.get(event.path));
        } finally {
            exchange.close();
            event.status = exchange.getResponseCode();
            event.commit();
        }
    }

    private static void dispatch(HttpExchange exchange, Page page) throws IOException {
        if (page == null) {
            reply(exchange, 404, "No such page");
            return;
        }
        String query = exchange.getRequestURI().getQuery();
        try {
            reply(exchange, 200, page.render(query == null ? "" : query));
        } catch (IllegalArgumentException badQuery) {
            reply(exchange, 400, badQuery.getMessage());
        }
    }

    private static void reply(HttpExchange exchange, int status, String text) throws IOException {
        byte[] body = text.getBytes(StandardCharsets.UTF_8);
        exchange.sendResponseHeaders(status, body.length);
        try (OutputStream out = exchange.getResponseBody()) {
            out.write(body);
        }
    }
}
