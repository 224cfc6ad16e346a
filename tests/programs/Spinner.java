/** Burns CPU in Java code, where every sampler can see it. */
final class Spinner {
    private static volatile long sink = 1;

    private Spinner() {}

    static void warmUp() {
        Truth.THREADS.getCurrentThreadCpuTime();
        for (int i = 0; i < 500; i++) {
            scramble();
        }
    }

    static void spin(String site, int millis) {
        long start = System.nanoTime();
        long cpuBefore = Truth.THREADS.getCurrentThreadCpuTime();
        while (System.nanoTime() - start < millis * 1_000_000L) {
            scramble();
        }
        Truth.add("cpu", site, Truth.THREADS.getCurrentThreadCpuTime() - cpuBefore);
        Truth.add("wall", site, System.nanoTime() - start);
    }

    private static void scramble() {
        long state = sink;
        for (long i = 0; i < 50_000; i++) {
            state = state * 6364136223846793005L + (state >>> 29) + i;
        }
        sink = state;
    }
}
