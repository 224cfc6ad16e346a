import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Reads from a slow socket and a slow file. The file is a named pipe, so that its delay needs no slow disk. */
public final class Transfers {
    private static final int BLOCKS = 15;
    private static final String PIPE = "slow.pipe";

    private Transfers() {}

    public static void main(String[] args) throws Exception {
        new ProcessBuilder("mkfifo", PIPE).start().waitFor();
        ExecutorService writers = Executors.newCachedThreadPool();
        Recorder.start();
        try (ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
                Socket client = new Socket(listener.getInetAddress(), listener.getLocalPort())) {
            writers.submit(() -> writeSocket(listener.accept().getOutputStream()));
            readSocket(client.getInputStream());
        }
        writers.submit(() -> writeFile(new FileOutputStream(PIPE)));
        readFile(new FileInputStream(PIPE));
        Recorder.finish();
    }

    private static void readSocket(InputStream in) throws IOException {
        drain("Transfers.readSocket", in);
    }

    private static void readFile(InputStream in) throws IOException {
        drain("Transfers.readFile", in);
    }

    private static Void writeSocket(OutputStream out) throws IOException, InterruptedException {
        return trickle("Transfers.writeSocket", out, 10_000, 50);
    }

    private static Void writeFile(OutputStream out) throws IOException, InterruptedException {
        return trickle("Transfers.writeFile", out, 30_000, 30);
    }

    private static void drain(String site, InputStream in) throws IOException {
        byte[] buffer = new byte[1 << 16];
        long bytes = 0;
        long start = System.nanoTime();
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
            bytes += count;
        }
        Truth.add("nanos", site, System.nanoTime() - start);
        Truth.add("bytes", site, bytes);
    }

    private static Void trickle(String site, OutputStream out, int blockBytes, int delayMillis)
            throws IOException, InterruptedException {
        for (int block = 0; block < BLOCKS; block++) {
            Thread.sleep(delayMillis);
            out.write(new byte[blockBytes]);
            Truth.add("bytes", site, blockBytes);
        }
        out.close();
        return null;
    }
}
