package loom;

import java.util.concurrent.Executors;

/** Fault: Session.renew sleeps in a monitor that nobody else wants, which pins its carrier before JDK 24. */
public final class Kiosk {
    public static void main(String[] args) throws InterruptedException {
        try (var visitors = Executors.newVirtualThreadPerTaskExecutor()) {
            System.out.println("running");
            while (true) {
                visitors.submit(() -> new Session().renew());
                Thread.sleep(30);
            }
        }
    }

    private static final class Session {
        synchronized long renew() throws InterruptedException {
            Thread.sleep(50);
            return System.nanoTime();
        }
    }
}
