import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;

/** Fault: Courier.dispatch makes a pool for each letter, and never shuts it down. */
public final class Newsletter {
    private static final LongAdder DELIVERED = new LongAdder();

    public static void main(String[] args) throws InterruptedException {
        System.out.println("running");
        for (int subscriber = 0; subscriber < 2000; subscriber++) {
            mail("reader" + subscriber);
            Thread.sleep(20);
        }
    }

    private static void mail(String address) {
        Courier.dispatch(() -> DELIVERED.add(address.length()));
    }

    private static final class Courier {
        static void dispatch(Runnable delivery) {
            ExecutorService pool = Executors.newFixedThreadPool(1);
            pool.execute(delivery);
        }
    }
}
