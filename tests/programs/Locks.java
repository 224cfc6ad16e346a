import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** A few long waits for a monitor and more short ones for a ReentrantLock, beside threads that are merely idle. */
public final class Locks {
    private static final Vault VAULT = new Vault();
    private static final ReentrantLock LOCK = new ReentrantLock();

    private static final class Vault {}

    private Locks() {}

    public static void main(String[] args) throws Exception {
        Recorder.start();
        Executors.newScheduledThreadPool(1).scheduleAtFixedRate(Thread::yield, 0, 50, TimeUnit.MILLISECONDS);
        Executors.newSingleThreadExecutor().submit(Locks::waitForSignal);

        ExecutorService waiter = Executors.newSingleThreadExecutor();
        for (int round = 0; round < 3; round++) {
            Future<?> entered;
            synchronized (VAULT) {
                entered = waiter.submit(Locks::enterMonitor);
                Thread.sleep(300);
            }
            entered.get();
        }
        for (int round = 0; round < 8; round++) {
            LOCK.lock();
            Future<?> acquired = waiter.submit(Locks::acquireLock);
            Thread.sleep(60);
            LOCK.unlock();
            acquired.get();
        }
        Recorder.finish();
    }

    private static void enterMonitor() {
        long start = System.nanoTime();
        long waited;
        synchronized (VAULT) {
            waited = System.nanoTime() - start;
        }
        Truth.add("nanos", "Locks.enterMonitor", waited);
    }

    private static void acquireLock() {
        long start = System.nanoTime();
        LOCK.lock();
        long waited = System.nanoTime() - start;
        LOCK.unlock();
        Truth.add("nanos", "Locks.acquireLock", waited);
    }

    private static Void waitForSignal() throws InterruptedException {
        Object signal = new Object();
        synchronized (signal) {
            while (true) {
                signal.wait(50);
            }
        }
    }
}
