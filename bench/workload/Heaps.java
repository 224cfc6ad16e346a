import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Builds a heap of a given shape and dumps it: Heaps orders|list|dense|array COUNT FILE. */
public final class Heaps {
    private static final int PRODUCTS = 20_000;
    private static final int ORDERS_PER_CUSTOMER = 50;
    private static final int EDGES = 32;
    private static final Random RANDOM = new Random(1);

    static Object kept;

    record Product(String name) {}

    record Line(Product product, int quantity, long cents) {}

    record Customer(String name, List<Order> recent) {}

    record Order(String id, Customer customer, List<Line> lines, long placed) {}

    record Shop(Map<String, Order> orders, List<Product> products) {}

    static final class Link {
        Link next;
        long value;
    }

    static final class Vertex {
        final Vertex[] edges = new Vertex[EDGES];
    }

    private Heaps() {}

    public static void main(String[] arguments) throws IOException {
        int count = Integer.parseInt(arguments[1]);
        kept = switch (arguments[0]) {
            case "orders" -> orders(count);
            case "list" -> list(count);
            case "dense" -> dense(count);
            case "array" -> array(count);
            default -> throw new IllegalArgumentException(arguments[0]);
        };
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(arguments[2], true);
    }

    /** Eight objects an order. Shared products and customers keep the graph from being a tree. */
    private static Shop orders(int count) {
        List<Product> products = new ArrayList<>();
        for (int number = 0; number < PRODUCTS; number++) {
            products.add(new Product("product-" + number));
        }
        Customer[] customers = new Customer[count / ORDERS_PER_CUSTOMER + 1];
        for (int number = 0; number < customers.length; number++) {
            customers[number] = new Customer("customer-" + number, new ArrayList<>());
        }
        Map<String, Order> orders = new HashMap<>();
        for (int number = 0; number < count; number++) {
            List<Line> lines = new ArrayList<>(2);
            for (int quantity = 1; quantity <= 2; quantity++) {
                lines.add(new Line(products.get(RANDOM.nextInt(PRODUCTS)), quantity, number));
            }
            Customer customer = customers[RANDOM.nextInt(customers.length)];
            Order order = new Order("order-" + number, customer, lines, number);
            orders.put(order.id(), order);
            if (customer.recent().size() < 5) {
                customer.recent().add(order);
            }
        }
        return new Shop(orders, products);
    }

    private static Link list(int count) {
        Link head = null;
        for (int number = 0; number < count; number++) {
            Link link = new Link();
            link.next = head;
            link.value = number;
            head = link;
        }
        return head;
    }

    private static Link[] array(int count) {
        Link[] links = new Link[count];
        Arrays.setAll(links, index -> new Link());
        return links;
    }

    private static Vertex dense(int count) {
        Vertex[] vertices = new Vertex[count];
        for (int number = 0; number < count; number++) {
            vertices[number] = new Vertex();
        }
        for (Vertex vertex : vertices) {
            for (int edge = 0; edge < EDGES; edge++) {
                vertex.edges[edge] = vertices[RANDOM.nextInt(count)];
            }
        }
        return vertices[0];
    }
}
