import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Event;
import jdk.jfr.Name;

/** Couriers deliver parcels, one after another. Properties set what a delivery costs, for comparisons. */
public final class Parcels {
    private static final int COURIERS = Integer.getInteger("couriers", 2);
    private static final int DRIVE_MILLIS = Integer.getInteger("drive", 20);
    /** A pause between deliveries, which changes throughput and not latency. */
    private static final int REST_MILLIS = Integer.getInteger("rest", 0);
    private static final int WRAPPING_KIB = Integer.getInteger("wrapping", 0);
    private static final int LABEL_KIB = Integer.getInteger("label", 0);
    /** For this long after the start, each drive takes three times as long. */
    private static final long RUSH_HOUR_END = System.nanoTime() + Integer.getInteger("rush", 0) * 1_000_000L;

    static volatile byte[] paper;

    @Name("parcels.Delivery")
    static final class Delivery extends Event {}

    public static void main(String[] args) throws InterruptedException {
        for (int courier = 0; courier < COURIERS; courier++) {
            Thread thread = new Thread(() -> work(), "courier-" + courier);
            thread.setDaemon(true);
            thread.start();
        }
        System.out.println("running");
        Thread.sleep(Long.getLong("shift", Long.MAX_VALUE));
    }

    private static void work() {
        while (true) {
            Delivery delivery = new Delivery();
            delivery.begin();
            wrap();
            label();
            pause(System.nanoTime() < RUSH_HOUR_END ? 3 * DRIVE_MILLIS : DRIVE_MILLIS);
            delivery.commit();
            pause(REST_MILLIS);
        }
    }

    private static void wrap() {
        for (int sheet = 0; sheet < WRAPPING_KIB; sheet++) {
            paper = new byte[1024 - 16];
        }
    }

    private static void label() {
        for (int sticker = 0; sticker < LABEL_KIB; sticker++) {
            paper = new byte[1024 - 16];
        }
    }

    private static void pause(int millis) {
        LockSupport.parkNanos(millis * 1_000_000L);
    }
}
