import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Virtual threads: 40 that sleep, 7 behind a lock, and one that pins its carrier. */
public final class VirtualJams {
    /** A static initialiser pins in every version; a monitor only until Java 24. */
    static final class Pinning {
        static {
            park();
        }

        static void touch() {}
    }

    public static void main(String[] arguments) throws Exception {
        var threads = new CopyOnWriteArrayList<Thread>();
        var started = new CountDownLatch(47);
        var lock = new ReentrantLock();
        lock.lock();
        ExecutorService sleepers = Executors.newVirtualThreadPerTaskExecutor();
        ExecutorService waiters = Executors.newVirtualThreadPerTaskExecutor();
        for (int i = 0; i < 47; i++) {
            boolean sleeps = i < 40;
            (sleeps ? sleepers : waiters).submit(() -> {
                threads.add(Thread.currentThread());
                started.countDown();
                if (sleeps) {
                    Thread.sleep(3_600_000);
                }
                lock.lock();
                return null;
            });
        }
        started.await();
        Thread pinned = Thread.ofVirtual().name("pinned").start(Pinning::touch);
        threads.add(pinned);
        while (threads.stream().anyMatch(it -> it.getState() == Thread.State.RUNNABLE)) {
            Thread.sleep(5);
        }
        System.out.println("done");
        System.in.read();
    }

    private static void park() {
        while (true) {
            LockSupport.park();
        }
    }
}
