import java.util.concurrent.locks.LockSupport;

/** Fault: Turnstile.pass holds a monitor while it parks, which no profile shows. Turnstile.blink holds nothing. */
public final class Turnstile {
    public static void main(String[] args) throws InterruptedException {
        for (int visitor = 0; visitor < 4; visitor++) {
            new Thread(Turnstile::visit).start();
        }
        System.out.println("running");
        while (true) {
            blink();
        }
    }

    private static void blink() throws InterruptedException {
        Thread.sleep(100);
    }

    private static void visit() {
        while (true) {
            pass();
            LockSupport.parkNanos(1_000_000);
        }
    }

    private static synchronized void pass() {
        LockSupport.parkNanos(30_000_000);
    }
}
