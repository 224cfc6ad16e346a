import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * One thread allocates few huge arrays and another many tiny ones, steadily. With "head-start", the same threads
 * allocate 2 GB before the recording begins, and the recording has several chunks.
 */
public final class Allocations {
    private static final int STEPS = 250;
    private static final int MB = 1 << 20;
    private static volatile Object sink;

    private Allocations() {}

    public static void main(String[] args) throws Exception {
        boolean headStart = args.length > 0;
        ExecutorService bulk = Executors.newSingleThreadExecutor(task -> new Thread(task, "bulk"));
        ExecutorService crumbs = Executors.newSingleThreadExecutor(task -> new Thread(task, "crumbs"));
        if (headStart) {
            bulk.submit(Allocations::beforeRecording).get();
            crumbs.submit(Allocations::beforeRecording).get();
        }
        Recorder.start();
        Future<?> huge = bulk.submit(() -> repeat("hugeArrays", Allocations::hugeArrays));
        Future<?> tiny = crumbs.submit(() -> repeat("tinyArrays", Allocations::tinyArrays));
        if (headStart) {
            Thread.sleep(1000);
            Recorder.rotateChunks();
        }
        huge.get();
        tiny.get();
        Recorder.finish();
    }

    private static Void repeat(String site, Runnable allocate) throws InterruptedException {
        long before = Truth.allocatedByThisThread();
        for (int step = 0; step < STEPS; step++) {
            allocate.run();
            Thread.sleep(8);
        }
        Truth.add("bytes", "Allocations." + site, Truth.allocatedByThisThread() - before);
        return null;
    }

    private static void beforeRecording() {
        for (int i = 0; i < 1024; i++) {
            sink = new byte[MB];
        }
    }

    private static void hugeArrays() {
        sink = new byte[4 * MB];
    }

    private static void tinyArrays() {
        for (int i = 0; i < 2 * MB / 64; i++) {
            sink = new long[6];
        }
    }
}
