/** Short-lived virtual threads allocate 2 GB before the recording begins and 500 MB during it, on the same carriers. */
public final class VirtualAllocations {
    private static volatile Object sink;

    private VirtualAllocations() {}

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 20; i++) {
            Thread.startVirtualThread(() -> allocate(100)).join();
        }
        Recorder.start();
        // A virtual thread has no counter of its own, so count what all threads but this one allocate.
        long before = allocatedByOtherThreads();
        for (int i = 0; i < 250; i++) {
            Thread.startVirtualThread(VirtualAllocations::serve).join();
            Thread.sleep(8);
        }
        Truth.add("bytes", "VirtualAllocations.serve", allocatedByOtherThreads() - before);
        Recorder.finish();
    }

    private static long allocatedByOtherThreads() {
        return Truth.THREADS.getTotalThreadAllocatedBytes() - Truth.allocatedByThisThread();
    }

    private static void serve() {
        allocate(2);
    }

    private static void allocate(int megabytes) {
        for (int i = 0; i < megabytes * 1024; i++) {
            sink = new byte[1008];
        }
    }
}
