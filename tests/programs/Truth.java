import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** What a program measured about itself, printed as lines of "truth MEASURE SITE AMOUNT". */
final class Truth {
    static final com.sun.management.ThreadMXBean THREADS =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final Map<String, Long> AMOUNTS = new ConcurrentSkipListMap<>();

    private Truth() {}

    static void add(String measure, String site, long amount) {
        AMOUNTS.merge(measure + " " + site, amount, Long::sum);
    }

    static void print() {
        AMOUNTS.forEach((key, amount) -> System.out.println("truth " + key + " " + amount));
    }

    @SuppressWarnings("deprecation") // Java 8 has no Thread.threadId.
    static long allocatedByThisThread() {
        return THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
    }
}
