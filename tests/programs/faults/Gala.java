import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Fault: Usher.isInvited searches a long list. A producer waits on the full queue in front of it. */
public final class Gala {
    private static final int GUESTS = 40_000;

    public static void main(String[] args) throws InterruptedException {
        BlockingQueue<String> queue = new LinkedBlockingQueue<>(64);
        new Thread(new Usher(queue), "usher").start();
        System.out.println("running");
        for (long arrival = 0; ; arrival += 7919) {
            queue.put("guest-" + arrival % (2 * GUESTS));
        }
    }

    private static final class Usher implements Runnable {
        private final List<String> invited = new ArrayList<>();
        private final int[] tables = new int[50];
        private final BlockingQueue<String> queue;

        Usher(BlockingQueue<String> queue) {
            this.queue = queue;
            for (int guest = 0; guest < GUESTS; guest++) {
                invited.add("guest-" + guest);
            }
        }

        @Override
        public void run() {
            try {
                while (true) {
                    greet(queue.take());
                }
            } catch (InterruptedException closing) {
                Thread.currentThread().interrupt();
            }
        }

        private void greet(String name) {
            if (isInvited(name)) {
                tables[Math.floorMod(name.hashCode(), tables.length)]++;
            }
        }

        private boolean isInvited(String name) {
            return invited.contains(name);
        }
    }
}
