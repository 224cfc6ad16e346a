/** One thread alternates between two sites, so that other load on the machine slows both alike. Another sleeps. */
public final class Computation {
    private Computation() {}

    public static void main(String[] args) throws Exception {
        Spinner.warmUp();
        Recorder.start();
        Thread sleeper = new Thread(Computation::nap, "sleeper");
        sleeper.start();
        for (int round = 0; round < 40; round++) {
            heavy();
            light();
        }
        sleeper.join();
        Recorder.finish();
    }

    private static void heavy() {
        Spinner.spin("Computation.heavy", 43);
    }

    private static void light() {
        Spinner.spin("Computation.light", 29);
    }

    private static void nap() {
        long start = System.nanoTime();
        try {
            Thread.sleep(2000);
        } catch (InterruptedException interrupted) {
            throw new IllegalStateException(interrupted);
        }
        Truth.add("wall", "Computation.nap", System.nanoTime() - start);
    }
}
