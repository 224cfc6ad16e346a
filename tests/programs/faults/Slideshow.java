import java.util.Map;
import java.util.TreeMap;

/** Fault: releaseSlide calls System.gc(), and each full collection traces many captions. */
public final class Slideshow {
    private static final Map<Integer, String> CAPTIONS = new TreeMap<>();
    static volatile byte[] slide;

    public static void main(String[] args) throws InterruptedException {
        for (int number = 0; number < 200_000; number++) {
            CAPTIONS.put(number, "Slide " + number);
        }
        System.out.println("running");
        for (int number = 0; ; number++) {
            show(number);
            releaseSlide();
        }
    }

    private static void show(int number) throws InterruptedException {
        slide = new byte[1000 * CAPTIONS.get(number).length()];
        Thread.sleep(150);
    }

    private static void releaseSlide() {
        slide = null;
        System.gc();
    }
}
