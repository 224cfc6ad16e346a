package healthy;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;

/** Allocates at a steady, modest rate, and keeps the latest pages in a cache that is full from the start. */
public final class Library {
    private static final int CACHED = 1000;
    private static final Map<Integer, byte[]> PAGES = new LinkedHashMap<>(2 * CACHED, 0.75f, true);
    static volatile byte[] served;

    public static void main(String[] args) throws InterruptedException {
        Random readers = new Random(1);
        for (int page = 0; page < CACHED; page++) {
            serve(page);
        }
        System.out.println("running");
        while (true) {
            readers.ints(20, 0, 2 * CACHED).forEach(Library::serve);
            Thread.sleep(10);
        }
    }

    private static void serve(int page) {
        served = PAGES.computeIfAbsent(page, missing -> new byte[8000]).clone();
        if (PAGES.size() > CACHED) {
            PAGES.remove(PAGES.keySet().iterator().next());
        }
    }
}
