import java.util.ArrayList;
import java.util.List;

/** Two sites keep what they allocate, in large and in small arrays; a third allocates more and keeps nothing. */
public final class Survivors {
    private static final List<Object> KEPT = new ArrayList<>(200_000);
    private static volatile Object sink;

    private Survivors() {}

    public static void main(String[] args) throws Exception {
        Recorder.start();
        discard(200);
        System.gc();
        measure("Survivors.keepLarge", Survivors::keepLarge);
        measure("Survivors.keepSmall", Survivors::keepSmall);
        // JDK 21 reports only the objects that are older than the last collection in which a sampled object died.
        discard(20);
        System.gc();
        Recorder.finish();
    }

    private static void measure(String site, Runnable keep) {
        long before = Truth.allocatedByThisThread();
        keep.run();
        Truth.add("bytes", site, Truth.allocatedByThisThread() - before);
    }

    private static void discard(int megabytes) {
        for (int i = 0; i < megabytes; i++) {
            sink = new byte[1 << 20];
        }
        sink = null;
    }

    private static void keepLarge() {
        for (int i = 0; i < 20; i++) {
            KEPT.add(new byte[3 << 20]);
        }
    }

    private static void keepSmall() {
        for (int i = 0; i < 110_000; i++) {
            KEPT.add(new byte[1008]);
        }
    }
}
