/** Fault: Lookout.watch spins in Thread.yield, where the JDK takes no sample. Lookout.log does little. */
public final class Lookout {
    static volatile double distance;

    public static void main(String[] args) throws InterruptedException {
        new Thread(Lookout::watch).start();
        System.out.println("running");
        while (true) {
            log();
            Thread.sleep(10);
        }
    }

    private static void watch() {
        while (distance >= 0) {
            Thread.yield();
        }
    }

    private static void log() {
        for (int mile = 0; mile < 20_000; mile++) {
            distance = Math.sqrt(distance + mile);
        }
    }
}
