package net.tollgate;

import java.io.ByteArrayOutputStream;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;

/** Fault: Lane.admit logs every vehicle. The program works half of the time. */
public final class Plaza {
    static final Logger LOG = Logger.getLogger("plaza");
    private static final ByteArrayOutputStream JOURNAL = new ByteArrayOutputStream();
    private static final int WAVE_MILLIS = 20;

    public static void main(String[] args) {
        LOG.setUseParentHandlers(false);
        LOG.addHandler(new StreamHandler(JOURNAL, new SimpleFormatter()));
        Lane lane = new Lane();
        Executors.newSingleThreadScheduledExecutor()
                .scheduleWithFixedDelay(() -> wave(lane), 0, WAVE_MILLIS, TimeUnit.MILLISECONDS);
        System.out.println("running");
    }

    private static void wave(Lane lane) {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(WAVE_MILLIS);
        for (int plate = 0; System.nanoTime() < end; plate++) {
            lane.admit(plate);
        }
        JOURNAL.reset();
    }

    private static final class Lane {
        private long takings;

        void admit(int plate) {
            takings += toll(2 + plate % 4);
            LOG.log(Level.INFO, "Admitted {0}, takings {1}", new Object[] {plate, takings});
        }

        private int toll(int axles) {
            return axles * axles * 35;
        }
    }
}
