package healthy;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A pipeline with little to do: its stages wait for work on a queue and on a monitor, and main on a latch. */
public final class Conveyor {
    private static final BlockingQueue<Long> BELT = new ArrayBlockingQueue<>(100);
    private static final Object BELL = new Object();
    static volatile long packed;

    public static void main(String[] args) throws InterruptedException {
        ExecutorService stages = Executors.newCachedThreadPool();
        stages.submit((Callable<Void>) Conveyor::feed);
        stages.submit((Callable<Void>) Conveyor::pack);
        stages.submit((Callable<Void>) Conveyor::pack);
        stages.submit((Callable<Void>) Conveyor::ship);
        System.out.println("running");
        new CountDownLatch(1).await();
    }

    private static Void feed() throws InterruptedException {
        for (long item = 0; ; item++) {
            BELT.put(item);
            Thread.sleep(25);
        }
    }

    private static Void pack() throws InterruptedException {
        while (true) {
            packed = BELT.take();
            synchronized (BELL) {
                BELL.notifyAll();
            }
        }
    }

    private static Void ship() throws InterruptedException {
        synchronized (BELL) {
            while (true) {
                BELL.wait();
            }
        }
    }
}
