import java.util.Random;

/** Throws exceptions from two sites and Errors from a third: 100 a step, for as many steps as the argument says. */
public final class Throws {
    private Throws() {}

    public static void main(String[] args) throws Exception {
        // In random order, so that a throttle which keeps every n-th event cannot fall in step with one site.
        Random random = new Random(1);
        Recorder.start();
        // The pauses let ExceptionStatistics report its counter before the first throw and after the last.
        Thread.sleep(300);
        for (int step = Integer.parseInt(args[0]); step > 0; step--) {
            for (int i = 0; i < 100; i++) {
                throwOne(random.nextInt(10));
            }
            Thread.sleep(5);
        }
        Thread.sleep(300);
        Recorder.finish();
    }

    private static void throwOne(int tenth) {
        try {
            if (tenth < 5) {
                rejectInput();
            } else if (tenth < 8) {
                rejectState();
            } else {
                failAssertion();
            }
        } catch (RuntimeException | AssertionError thrown) {
            Truth.add("throws", "Throws." + thrown.getMessage(), 1);
        }
    }

    private static void rejectInput() {
        throw new IllegalArgumentException("rejectInput");
    }

    private static void rejectState() {
        throw new IllegalStateException("rejectState");
    }

    private static void failAssertion() {
        throw new AssertionError("failAssertion");
    }
}
