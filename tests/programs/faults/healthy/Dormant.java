package healthy;

/** Does nothing. */
public final class Dormant {
    public static void main(String[] args) throws InterruptedException {
        System.out.println("running");
        Thread.sleep(Long.MAX_VALUE);
    }
}
