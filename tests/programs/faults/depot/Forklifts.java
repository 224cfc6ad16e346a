package depot;

import java.util.concurrent.Phaser;

/** Fault: Shelf.moveTo locks two shelves in the order of its arguments, and two drivers deadlock. */
public final class Forklifts {
    public static void main(String[] args) throws InterruptedException {
        Shelf upper = new Shelf();
        Shelf lower = new Shelf();
        new Thread(() -> upper.moveTo(lower), "forklift-down").start();
        new Thread(() -> lower.moveTo(upper), "forklift-up").start();
        System.out.println("running");
        while (true) {
            Thread.sleep(100);
        }
    }
}

final class Shelf {
    private static final Phaser BOTH_LIFTED = new Phaser(2);
    private int pallets = 10;

    synchronized void moveTo(Shelf other) {
        pallets--;
        BOTH_LIFTED.arriveAndAwaitAdvance();
        synchronized (other) {
            other.pallets++;
        }
    }
}
