import java.util.ArrayList;
import java.util.List;

/** Fault: Attic.store keeps boxes until the heap is nearly full, and the program then goes on making garbage. */
public final class Attic {
    private static final List<byte[]> BOXES = new ArrayList<>();
    static volatile Object dust;

    public static void main(String[] args) throws InterruptedException {
        System.out.println("running");
        while (true) {
            store();
            Thread.sleep(1);
        }
    }

    private static void store() {
        for (int box = 0; box < 100; box++) {
            dust = new byte[1000];
            if (box < 40 && BOXES.size() * 1024L < Runtime.getRuntime().maxMemory() * 0.9) {
                BOXES.add(new byte[1000]);
            }
        }
    }
}
