package shop;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;

/** Charges a card at the {@link Bank}. */
final class PaymentClient {
    private final int bankPort;

    PaymentClient(int bankPort) {
        this.bankPort = bankPort;
    }

    /** Returns the amount that the bank confirmed. */
    int charge(int cents) throws IOException {
        try (Socket bank = new Socket(InetAddress.getLoopbackAddress(), bankPort)) {
            bank.getOutputStream().write(ByteBuffer.allocate(Integer.BYTES).putInt(cents).array());
            return new DataInputStream(bank.getInputStream()).readInt();
        }
    }
}
