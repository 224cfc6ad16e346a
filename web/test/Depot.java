import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A heap and threads of known shape. It prints "ready" when they are in place, and ends with its input. */
public final class Depot {
    static final class Crate {
        final int number;

        Crate(int number) {
            this.number = number;
        }
    }

    static final class Dock {}

    static final class Gate {}

    static final class Ramp {}

    static final List<Crate> CRATES = new ArrayList<>();
    static final byte[][] PALLETS = {new byte[8_000_000], new byte[4_000_000]};

    private Depot() {}

    /** Takes the number of crates, and the name of the thread that holds up a pool. */
    public static void main(String[] arguments) throws Exception {
        for (int number = 0; number < Integer.parseInt(arguments[0]); number++) {
            CRATES.add(new Crate(number));
        }

        Object gate = new Gate();
        Object ramp = new Ramp();
        CountDownLatch both = new CountDownLatch(2);
        List<Thread> blocked = new ArrayList<>();
        blocked.add(start("inbound", () -> hold(gate, both, ramp)));
        blocked.add(start("outbound", () -> hold(ramp, both, gate)));
        both.await();
        blocked.add(start("visitor", () -> enter(gate)));

        Object dock = new Dock();
        CountDownLatch never = new CountDownLatch(2);
        start(arguments[1], () -> hold(dock, never, dock));
        while (never.getCount() == 2) {
            Thread.sleep(1);
        }
        AtomicInteger count = new AtomicInteger();
        ExecutorService loaders = Executors.newFixedThreadPool(5, worker -> {
            Thread thread = new Thread(worker, "loader-" + count.incrementAndGet());
            blocked.add(thread);
            return thread;
        });
        for (int task = 0; task < 5; task++) {
            loaders.execute(() -> enter(dock));
        }
        while (blocked.stream().anyMatch(thread -> thread.getState() != Thread.State.BLOCKED)) {
            Thread.sleep(1);
        }
        System.out.println("ready");
        System.in.read();
        System.exit(0);
    }

    private static Thread start(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.start();
        return thread;
    }

    private static void hold(Object first, CountDownLatch others, Object second) {
        synchronized (first) {
            others.countDown();
            try {
                others.await();
            } catch (InterruptedException interrupted) {
                throw new AssertionError(interrupted);
            }
            enter(second);
        }
    }

    private static void enter(Object monitor) {
        synchronized (monitor) {
            throw new AssertionError("the jam cleared");
        }
    }
}
