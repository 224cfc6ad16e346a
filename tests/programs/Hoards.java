import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** Keeps memory in ways of known size. Each line of input names one, and is answered by "done". */
public final class Hoards {
    static final int ORDERS = 8_000;
    static final int LINKS = 400_000;

    static final class Order {
        final byte[] payload = new byte[1000];
        long id;
    }

    static final class Link {
        Link next;
    }

    static final class Cache {
        static final Cache INSTANCE = new Cache();
        final Map<Long, Order> entries = new HashMap<>();
    }

    static final class First {
        static Object kept;
    }

    static final class Second {
        static Object kept;
        static Object other;
    }

    enum Plan { FREE, PAID }

    static final class Account {
        int number;
        String password;
        Plan plan;
        Account sponsor;
        byte[] history;
    }

    public static final class Plugin {
        final byte[] state = new byte[1_000_000];
    }

    private Hoards() {}

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.println("done");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            keep(line);
            System.out.println("done");
        }
    }

    private static void keep(String way) throws Exception {
        switch (way) {
            case "map":
                for (Order order : orders(ORDERS)) {
                    Cache.INSTANCE.entries.put(1000L + Cache.INSTANCE.entries.size(), order);
                }
                break;
            case "list":
                First.kept = orders(ORDERS);
                break;
            case "local":
                handToThread();
                break;
            case "share":
                Second.kept = new ArrayList<>((List<?>) First.kept);
                break;
            case "weak":
                Second.kept = new WeakReference<>(First.kept);
                break;
            case "soft":
                Second.kept = new SoftReference<>(First.kept);
                break;
            case "drop":
                First.kept = null;
                break;
            case "caches":
                Second.kept = orders(ORDERS);
                Second.other = orders(ORDERS / 2);
                break;
            case "chain":
                for (int count = 0; count < LINKS; count++) {
                    Link link = new Link();
                    link.next = (Link) First.kept;
                    First.kept = link;
                }
                break;
            case "linked":
                First.kept = new LinkedList<>(orders(ORDERS));
                break;
            case "accounts":
                First.kept = accounts();
                break;
            case "waste":
                Second.kept = waste();
                break;
            case "plugins":
                Second.other = new Object[] {plugin(), plugin(), plugin()};
                break;
            case "exhaust":
                Thread glutton = new Thread(Hoards::exhaust, "glutton");
                glutton.start();
                glutton.join();
                break;
            default:
                // Any other line names a class whose constructor keeps what it makes.
                First.kept = Class.forName(way).getConstructor().newInstance();
        }
    }

    private static List<Order> orders(int count) {
        List<Order> orders = new ArrayList<>(count);
        for (int id = 0; id < count; id++) {
            orders.add(new Order());
            orders.get(id).id = id;
        }
        return orders;
    }

    /** Starts a thread that copies the list in First.kept into a local variable. */
    private static void handToThread() throws InterruptedException {
        Semaphore taken = new Semaphore(0);
        Thread thread = new Thread(() -> hold(taken), "hoarder");
        thread.setDaemon(true);
        thread.start();
        taken.acquire();
    }

    private static void hold(Semaphore taken) {
        List<?> orders = new ArrayList<>((List<?>) First.kept);
        taken.release();
        while (!orders.isEmpty()) {
            LockSupport.park();
        }
    }

    private static void exhaust() {
        Second.kept = new long[Integer.MAX_VALUE / 2];
    }

    /** Ten accounts, each larger than the one before. The first sponsors all others. */
    private static Account[] accounts() {
        Account[] accounts = new Account[10];
        for (int number = 0; number < accounts.length; number++) {
            Account account = new Account();
            account.number = number;
            account.password = "sesame-" + number + (number == 9 ? "-\u7ebf" : "");
            account.plan = number < 3 ? Plan.PAID : Plan.FREE;
            account.sponsor = accounts[0];
            account.history = new byte[100_000 * (number + 1)];
            accounts[number] = account;
        }
        return accounts;
    }

    /** A thousand of each kind. */
    private static List<Object> waste() {
        List<Object> waste = new ArrayList<>();
        for (int count = 0; count < 1000; count++) {
            long[] sevens = new long[50];
            Arrays.fill(sevens, 7);
            List<Object> sparse = new ArrayList<>(100);
            sparse.add(sevens);
            waste.add(sparse);
            waste.add(new String("sesame-repeated!".toCharArray()));
            waste.add(new LinkedList<Object>());
            waste.add(Double.valueOf(count));
        }
        return waste;
    }

    private static Object plugin() throws Exception {
        URL[] path = {Hoards.class.getProtectionDomain().getCodeSource().getLocation()};
        return new URLClassLoader(path, null).loadClass("Hoards$Plugin").getConstructor().newInstance();
    }
}
