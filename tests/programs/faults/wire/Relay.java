package wire;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/** Fault: Frames.borrow keeps each direct buffer that it lends, so memory grows outside the heap. */
public final class Relay {
    public static void main(String[] args) throws InterruptedException {
        Frames frames = new Frames();
        System.out.println("running");
        for (int message = 0; message < 2000; message++) {
            frames.borrow().putInt(message);
            Thread.sleep(20);
        }
    }
}

final class Frames {
    private final Deque<ByteBuffer> lent = new ArrayDeque<>();

    ByteBuffer borrow() {
        lent.push(ByteBuffer.allocateDirect(512 << 10));
        return lent.peek();
    }
}
