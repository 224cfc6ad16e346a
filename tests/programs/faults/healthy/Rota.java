package healthy;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;

/** Workers with little to do, who wait for it in a method that is named as a pool of connections' might be. */
public final class Rota {
    private static final Pool POOL = new Pool();
    static volatile long done;

    public static void main(String[] args) throws InterruptedException {
        ExecutorService workers = Executors.newCachedThreadPool();
        for (int worker = 0; worker < 4; worker++) {
            workers.submit((Callable<Void>) Rota::work);
        }
        System.out.println("running");
        for (long shift = 0; ; shift++) {
            POOL.shifts.put(shift);
            Thread.sleep(20);
        }
    }

    private static Void work() throws InterruptedException {
        while (true) {
            done = POOL.take();
        }
    }

    private static final class Pool {
        final BlockingQueue<Long> shifts = new LinkedBlockingQueue<>();

        long take() throws InterruptedException {
            return shifts.take();
        }
    }
}
