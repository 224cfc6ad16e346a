/** Begins new chunks while a concurrent collector is busy with a long list. */
public final class CutCollection {
    private static Object[] head;

    private CutCollection() {}

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 500_000; i++) {
            head = new Object[] {head};
        }
        Recorder.start();
        Thread collector = new Thread(CutCollection::collect);
        collector.start();
        for (int i = 0; i < 5; i++) {
            Thread.sleep(40);
            Recorder.rotateChunks();
        }
        collector.interrupt();
        collector.join();
        Recorder.finish();
    }

    private static void collect() {
        while (!Thread.interrupted()) {
            System.gc();
        }
    }
}
