/** Allocates at a steady pace for a second, keeps a little, and asks for two full collections. */
public final class Garbage {
    private static final Object[] RECENT = new Object[256];

    private Garbage() {}

    public static void main(String[] args) throws Exception {
        Recorder.start();
        System.gc();
        long start = System.nanoTime();
        long before = Truth.allocatedByThisThread();
        for (int round = 0; round < 200; round++) {
            for (int i = 0; i < 128; i++) {
                RECENT[(round + i) % RECENT.length] = new byte[16 << 10];
            }
            Thread.sleep(5);
            if (round == 100) {
                Recorder.rotateChunks();
            }
        }
        Truth.add("bytes", "Garbage.main", Truth.allocatedByThisThread() - before);
        Truth.add("nanos", "Garbage.main", System.nanoTime() - start);
        System.gc();
        Recorder.finish();
    }
}
