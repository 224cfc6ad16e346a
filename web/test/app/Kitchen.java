import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import jdk.jfr.Configuration;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.StackTrace;

/** Records a little of everything that `jheft open` has a page for. */
public final class Kitchen {
    /** With these, a table is taller than a browser can lay out. */
    static final int CRUMBS = 400_000;

    static final class Oven {}

    @Name("kitchen.Crumb")
    @StackTrace(false)
    static final class Crumb extends Event {
        int number;
    }

    static final Oven[] OVENS = {new Oven(), new Oven()};
    static final ReentrantLock SINK = new ReentrantLock();
    static volatile Object dish;

    private Kitchen() {}

    /** Takes the recording's path, and the name of one of the threads that bake. */
    public static void main(String[] arguments) throws Exception {
        try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
            recording.enable("jdk.JavaExceptionThrow");
            recording.enable("jdk.FileWrite").withoutThreshold();
            recording.enable("jdk.ThreadDump").with("period", "endChunk");
            recording.start();
            repeat(arguments[1], () -> bake(OVENS[0]));
            for (int baker = 1; baker <= 3; baker++) {
                Oven oven = OVENS[baker / 2];
                repeat("baker-" + baker, () -> bake(oven));
                repeat("washer-" + baker, Kitchen::wash);
            }
            repeat("chef", Kitchen::chop);
            repeat("clerk", () -> write(arguments[0] + ".orders"));
            Thread.sleep(1000);
            System.gc();
            for (int number = 0; number < CRUMBS; number++) {
                Crumb crumb = new Crumb();
                crumb.number = number;
                crumb.commit();
            }
            Thread.sleep(1000);
            recording.dump(Path.of(arguments[0]));
        }
    }

    private static void repeat(String name, Callable<?> task) {
        Thread.ofPlatform().name(name).daemon().start(() -> {
            while (true) {
                try {
                    dish = task.call();
                } catch (Exception burnt) {
                    dish = burnt;
                }
                LockSupport.parkNanos(15_000_000);
            }
        });
    }

    private static Object bake(Oven oven) throws InterruptedException {
        synchronized (oven) {
            Thread.sleep(40);
        }
        return new byte[300_000];
    }

    private static Object wash() throws InterruptedException {
        SINK.lock();
        try {
            Thread.sleep(20);
        } finally {
            SINK.unlock();
        }
        return new long[20_000];
    }

    private static Object chop() {
        StringBuilder pieces = new StringBuilder();
        for (int piece = 0; piece < 500_000; piece++) {
            pieces.append(Integer.toHexString(piece));
        }
        return pieces;
    }

    private static Object write(String path) throws IOException {
        try (FileOutputStream orders = new FileOutputStream(path)) {
            orders.write(new byte[1000]);
        }
        throw new IllegalStateException("cannot reach postgres://cook:" + System.getenv("PANTRY") + "@db/orders");
    }
}
