package telemetry;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Fault: Bus.transmit is held for a millisecond at a time, so that nearly every wait is short. */
public final class Probes {
    private static final int PROBES = 4;

    public static void main(String[] args) {
        Bus bus = new Bus();
        ExecutorService probes = Executors.newCachedThreadPool();
        for (int probe = 0; probe < PROBES; probe++) {
            probes.submit((Callable<Void>) () -> {
                while (true) {
                    bus.transmit(measure());
                }
            });
        }
        System.out.println("running");
    }

    private static long measure() throws InterruptedException {
        Thread.sleep(1);
        return System.nanoTime() % 1000;
    }
}

final class Bus {
    private final Object wire = new Object();
    private long checksum;

    void transmit(long reading) throws InterruptedException {
        synchronized (wire) {
            checksum ^= reading;
            Thread.sleep(1);
        }
    }
}
