import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Fault: every window prints its ticket in Printer.issue, under one ReentrantLock. */
public final class BoxOffice {
    public static void main(String[] args) {
        Printer printer = new Printer();
        for (char window = 'A'; window <= 'F'; window++) {
            new Thread(() -> serve(printer), "window " + window).start();
        }
        System.out.println("running");
    }

    private static void serve(Printer printer) {
        try {
            while (true) {
                Thread.sleep(5);
                printer.issue();
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private static final class Printer {
        private final Lock lock = new ReentrantLock(true);
        private long serial;

        long issue() throws InterruptedException {
            lock.lock();
            try {
                Thread.sleep(15);
                return ++serial;
            } finally {
                lock.unlock();
            }
        }
    }
}
