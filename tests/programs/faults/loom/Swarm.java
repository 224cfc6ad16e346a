package loom;

/** Healthy: thousands of virtual threads mostly sleep. Starting a recording throws their compiled code away. */
public final class Swarm {
    static volatile int beats;

    public static void main(String[] args) throws InterruptedException {
        for (int bee = 0; bee < 3000; bee++) {
            Thread.startVirtualThread(Swarm::hover);
        }
        System.out.println("running");
        Thread.currentThread().join();
    }

    private static void hover() {
        try {
            while (true) {
                Thread.sleep(300);
                beats = String.valueOf(beats).hashCode();
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }
}
