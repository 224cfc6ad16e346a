import java.nio.ByteBuffer;

/** Fault: Camera.shoot makes a direct buffer for each frame, so the JDK must call System.gc to free them. */
public final class Camera {
    static volatile ByteBuffer frame;

    public static void main(String[] args) throws InterruptedException {
        System.out.println("running");
        while (true) {
            shoot();
            Thread.sleep(5);
        }
    }

    private static void shoot() {
        frame = ByteBuffer.allocateDirect(1 << 20);
    }
}
