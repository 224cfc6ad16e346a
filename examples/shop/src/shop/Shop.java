package shop;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A small web shop with three faults that can be switched on and off. */
public final class Shop {
    private static final int WORKERS = 8;

    private Shop() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        // Without this, Nagle's algorithm adds 40 ms to every small response.
        System.setProperty("sun.net.httpserver.nodelay", "true");

        Catalog catalog = new Catalog(isOn("shop.hotspot", true));
        Checkout checkout = new Checkout(new PaymentClient(Bank.start()), isOn("shop.lock", true));
        Visits visits = new Visits(isOn("shop.leak", false));

        Router router = new Router(visits);
        router.add("/search", catalog::search);
        router.add("/checkout", checkout::placeOrder);
        router.add("/export", query -> PriceExport.render(catalog.products()));

        int port = Integer.getInteger("shop.port", 8080);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        AtomicInteger workers = new AtomicInteger();
        server.createContext("/", router);
        server.setExecutor(Executors.newFixedThreadPool(
                WORKERS, task -> new Thread(task, "shop-worker-" + workers.incrementAndGet())));
        server.start();
        System.out.println("Shop is listening on port " + server.getAddress().getPort());

        Thread.sleep(1000L * Integer.getInteger("shop.seconds", Integer.MAX_VALUE));
        System.exit(0);
    }

    private static boolean isOn(String property, boolean byDefault) {
        return Boolean.parseBoolean(System.getProperty(property, String.valueOf(byDefault)));
    }
}
