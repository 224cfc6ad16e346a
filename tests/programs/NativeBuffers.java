import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Allocates native memory as direct buffers. One site's are freed, and the other's then reuse their addresses. */
public final class NativeBuffers {
    private static final List<ByteBuffer> BUFFERS = new ArrayList<>();

    private NativeBuffers() {}

    public static void main(String[] args) throws InterruptedException {
        BufferPoolMXBean direct = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .findFirst()
                .get();
        long buffersBefore = direct.getCount();
        borrow();
        BUFFERS.clear();
        while (direct.getCount() > buffersBefore) {
            System.gc();
            Thread.sleep(20);
        }
        leak();
        Recorder.finish();
    }

    private static void borrow() {
        allocate("NativeBuffers.borrow", 100, 1 << 20);
    }

    private static void leak() {
        allocate("NativeBuffers.leak", 5000, 8 << 10);
    }

    private static void allocate(String site, int count, int bytes) {
        for (int i = 0; i < count; i++) {
            BUFFERS.add(ByteBuffer.allocateDirect(bytes));
        }
        Truth.add("bytes", site, (long) count * bytes);
    }
}
