import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Puts threads into jams that never clear, and prints "done" once they are all in place. Then it
 * takes commands: "collect", "grow", "escape" for a thread with control characters in its name, and
 * "write LAYOUT FILE" for a layout of DumpLayouts.
 */
public final class Jams {
    static final class Ledger {}

    static final class Outer {}

    static final class Inner {}

    static final class Mailbox {}

    static final class Left {}

    static final class Right {}

    static final class Gate {}

    static final class Stock {}

    interface Task {
        void run() throws Exception;
    }

    static final class ConnectionPool {
        synchronized void borrow() throws InterruptedException {
            while (true) {
                wait();
            }
        }
    }

    static final class Hen {
        static {
            meet(INITIALISING);
            Egg.touch();
        }

        static void touch() {}
    }

    static final class Egg {
        static {
            meet(INITIALISING);
            Hen.touch();
        }

        static void touch() {}
    }

    private static final CountDownLatch INITIALISING = new CountDownLatch(2);
    private static final List<Thread> THREADS = new ArrayList<>();
    private static volatile boolean spinning = true;

    public static void main(String[] arguments) throws Exception {
        contention();
        waiting();
        deadlocks();
        pools();
        start("say \"hi\" twice", Jams::rest);
        start("Zo\u00eb \u7ebf\u7a0b", Jams::rest);
        settle();
        daemon("spinner", Jams::spin).start();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("done");
        for (String line; (line = input.readLine()) != null; System.out.println("done")) {
            obey(line.split(" ", 3));
        }
    }

    private static void obey(String[] words) throws Exception {
        if (words[0].equals("collect")) {
            System.gc();
        } else if (words[0].equals("escape")) {
            start("esc\u001b[31m\u0007\u009b", Jams::rest);
        } else if (words[0].equals("grow")) {
            for (int i = 0; i < 5; i++) {
                start("leak-" + THREADS.size(), Jams::rest);
            }
        } else {
            Files.write(Paths.get(words[2]), DumpLayouts.of(words[1]).getBytes(StandardCharsets.UTF_8));
        }
    }

    private static void contention() throws Exception {
        Object ledger = new Ledger();
        start("auditor", () -> audit(ledger));
        for (String name : new String[] {"ann", "bob", "cat"}) {
            start(name, () -> enter(ledger));
        }

        Lock till = new ReentrantLock();
        start("cashier", () -> hold(till, Jams::rest));
        start("dan", till::lock);
        start("eve", till::lock);

        Object outer = new Outer();
        Object inner = new Inner();
        start("root", () -> hold(inner, Jams::rest));
        start("middle", () -> hold(outer, () -> enter(inner)));
        start("tail", () -> enter(outer));

        ReentrantReadWriteLock catalogue = new ReentrantReadWriteLock();
        start("reader", () -> hold(catalogue.readLock(), Jams::rest));
        start("writer", catalogue.writeLock()::lock);
    }

    private static void waiting() throws Exception {
        Object mailbox = new Mailbox();
        Lock lock = new ReentrantLock();
        BlockingQueue<Object> queue = new ArrayBlockingQueue<>(1);
        for (String suffix : new String[] {"a", "b"}) {
            start("notified-" + suffix, () -> hold(mailbox, mailbox::wait));
            start("signalled-" + suffix, () -> hold(lock, lock.newCondition()::await));
            start("consumer-" + suffix, queue::take);
        }
    }

    private static void deadlocks() throws Exception {
        Object left = new Left();
        Object right = new Right();
        Semaphore go = new Semaphore(0);
        start("east", () -> hold(left, () -> after(go, () -> enter(right))));
        start("west", () -> hold(right, () -> after(go, () -> enter(left))));

        Object gate = new Gate();
        Lock fair = new ReentrantLock(true);
        start("north", () -> hold(gate, () -> after(go, fair::lock)));
        start("south", () -> hold(fair, () -> after(go, () -> enter(gate))));
        go.release(4);
        start("bystander", () -> enter(left));

        // A thread that waits for a class stays RUNNABLE, so there is no state to wait for.
        daemon("hen", Hen::touch).start();
        daemon("egg", Egg::touch).start();
        INITIALISING.await();
    }

    private static void pools() throws Exception {
        ExecutorService nested = pool("nested");
        CountDownLatch full = new CountDownLatch(3);
        fill(nested, () -> {
            meet(full);
            nested.submit(() -> {}).get();
        });

        Object stock = new Stock();
        start("stocktaker", () -> hold(stock, Jams::rest));
        fill(pool("locked"), () -> enter(stock));
        fill(pool("database"), new ConnectionPool()::borrow);
        fill(pool("permits"), new Semaphore(0)::acquire);
        fill(pool("idle"), () -> {});
        fill(pool("busy"), Jams::rest);

        ExecutorService partial = pool("partial");
        partial.submit(callable(Jams::rest));
        partial.submit(callable(new ConnectionPool()::borrow));
        partial.submit(() -> {});
    }

    private static void spin() {
        while (spinning) { /* On one line, so that every dump has the same stack. */ }
    }

    private static void audit(Object ledger) throws InterruptedException {
        synchronized (ledger) {
            rest();
        }
    }

    private static void rest() throws InterruptedException {
        Thread.sleep(Long.MAX_VALUE);
    }

    private static void enter(Object monitor) {
        synchronized (monitor) {
            throw new AssertionError("the jam cleared");
        }
    }

    private static void hold(Object monitor, Task task) throws Exception {
        synchronized (monitor) {
            task.run();
        }
    }

    private static void hold(Lock lock, Task task) throws Exception {
        lock.lock();
        task.run();
    }

    private static void after(Semaphore go, Task task) throws Exception {
        go.acquire();
        task.run();
    }

    private static void meet(CountDownLatch latch) {
        latch.countDown();
        while (latch.getCount() > 0) {
            Thread.yield();
        }
    }

    private static ExecutorService pool(String name) {
        AtomicInteger count = new AtomicInteger();
        return Executors.newFixedThreadPool(3, worker -> {
            Thread thread = new Thread(worker, name + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            THREADS.add(thread);
            return thread;
        });
    }

    private static void fill(ExecutorService pool, Task task) {
        for (int i = 0; i < 3; i++) {
            pool.submit(callable(task));
        }
    }

    private static Callable<Void> callable(Task task) {
        return () -> {
            task.run();
            return null;
        };
    }

    private static Thread daemon(String name, Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }, name);
        thread.setDaemon(true);
        return thread;
    }

    /** Returns once the thread has stopped, so that the next finds its locks taken. */
    private static void start(String name, Task task) throws InterruptedException {
        Thread thread = daemon(name, task);
        THREADS.add(thread);
        thread.start();
        while (thread.getState() == Thread.State.RUNNABLE) {
            Thread.sleep(1);
        }
    }

    /** A thread may stop briefly on its way, so all must be still many times in a row. */
    private static void settle() throws InterruptedException {
        for (int still = 0; still < 20; Thread.sleep(5)) {
            still = THREADS.stream().anyMatch(it -> it.getState() == Thread.State.RUNNABLE) ? 0 : still + 1;
        }
    }
}
