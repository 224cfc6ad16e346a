import jdk.jfr.Event;
import jdk.jfr.Name;

/**
 * Emits events of its own with known amounts, in two chunks, one site on a thread with an awkward name.
 * With "linger", it then waits to be killed.
 */
public final class Payments {
    private static final String AWKWARD = "odd;name\nnext \u001b[31m\"\\ </script><img src=x>&]]> end";

    @Name("test.Payment")
    private static final class Payment extends Event {
        long amount;
        String kind;
    }

    private Payments() {}

    public static void main(String[] args) throws Exception {
        Recorder.start();
        Thread awkward = new Thread(Payments::refund, AWKWARD);
        awkward.start();
        awkward.join();
        Recorder.rotateChunks();
        purchase();
        if (args.length > 0) {
            emit("Payments.main", "last payment", 1, 1);
            Thread.sleep(60_000);
        }
        Recorder.finish();
    }

    private static void refund() {
        emit("Payments.refund", "refund", 10, 700);
    }

    private static void purchase() {
        emit("Payments.purchase", "purchase", 1000, 3);
    }

    private static void emit(String site, String kind, int count, long amount) {
        for (int i = 0; i < count; i++) {
            Payment payment = new Payment();
            payment.amount = amount;
            payment.kind = kind;
            payment.commit();
            Truth.add("amount", site, amount);
        }
    }
}
