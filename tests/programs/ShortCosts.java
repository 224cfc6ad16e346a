import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;

/** Allocation, and lock and socket waits that are each too short for the JDK's "profile" settings. */
final class ShortCosts {
    // What is allocated after the throttle's last sample, up to 200 ms of it, must stay a small share.
    private static final int ROUNDS = 480;
    private static final int WAIT_MILLIS = 5;
    private static final Object MONITOR = new Object();
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final ExecutorService THREADS = Executors.newCachedThreadPool();
    private static volatile Object sink;

    private ShortCosts() {}

    static void run() throws Exception {
        Truth.allocatedByThisThread();
        for (Future<Void> task : THREADS.invokeAll(Arrays.<Callable<Void>>asList(
                ShortCosts::allocate, ShortCosts::holdMonitor, ShortCosts::holdLock, ShortCosts::trickle))) {
            task.get();
        }
        THREADS.shutdown();
        Truth.print();
    }

    private static Void allocate() throws InterruptedException {
        long before = Truth.allocatedByThisThread();
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < 2048; i++) {
                sink = new byte[1008];
            }
            Thread.sleep(WAIT_MILLIS);
        }
        Truth.add("alloc", "ShortCosts.allocate", Truth.allocatedByThisThread() - before);
        return null;
    }

    private static Void holdMonitor() throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            Future<?> entered;
            synchronized (MONITOR) {
                entered = THREADS.submit(ShortCosts::enterMonitor);
                Thread.sleep(WAIT_MILLIS);
            }
            entered.get();
        }
        return null;
    }

    private static void enterMonitor() {
        long start = System.nanoTime();
        long waited;
        synchronized (MONITOR) {
            waited = System.nanoTime() - start;
        }
        Truth.add("lock", "ShortCosts.enterMonitor", waited);
    }

    private static Void holdLock() throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            LOCK.lock();
            Future<?> acquired = THREADS.submit(ShortCosts::acquireLock);
            Thread.sleep(WAIT_MILLIS);
            LOCK.unlock();
            acquired.get();
        }
        return null;
    }

    private static void acquireLock() {
        long start = System.nanoTime();
        LOCK.lock();
        long waited = System.nanoTime() - start;
        LOCK.unlock();
        Truth.add("lock", "ShortCosts.acquireLock", waited);
    }

    private static Void trickle() throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
                Socket writer = new Socket(listener.getInetAddress(), listener.getLocalPort());
                Socket reader = listener.accept()) {
            writer.setTcpNoDelay(true);
            InputStream in = reader.getInputStream();
            Future<Void> read = THREADS.submit(() -> readSocket(in));
            for (int round = 0; round < ROUNDS; round++) {
                Thread.sleep(WAIT_MILLIS);
                writer.getOutputStream().write(round);
            }
            return read.get();
        }
    }

    private static Void readSocket(InputStream in) throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            long start = System.nanoTime();
            in.read();
            Truth.add("io", "ShortCosts.readSocket", System.nanoTime() - start);
        }
        return null;
    }
}
