/** Allocates equally many bytes in objects of 1, 32 and 128 kB. */
public final class ObjectSizes {
    private static final int BYTES = 512 << 20;
    private static volatile Object sink;

    private ObjectSizes() {}

    public static void main(String[] args) throws Exception {
        Recorder.start();
        measure("ObjectSizes.small", ObjectSizes::small);
        measure("ObjectSizes.medium", ObjectSizes::medium);
        measure("ObjectSizes.large", ObjectSizes::large);
        Recorder.finish();
    }

    private static void measure(String site, Runnable allocate) {
        long before = Truth.allocatedByThisThread();
        allocate.run();
        Truth.add("bytes", site, Truth.allocatedByThisThread() - before);
    }

    private static void small() {
        allocate(1 << 10);
    }

    private static void medium() {
        allocate(32 << 10);
    }

    private static void large() {
        allocate(128 << 10);
    }

    private static void allocate(int size) {
        for (int i = 0; i < BYTES / size; i++) {
            sink = new byte[size];
        }
    }
}
