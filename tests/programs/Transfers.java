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
import java.util.concurrent.TimeUnit;

/** Reads from a slow socket and a slow file. The file is a named pipe, so that its delay needs no slow disk. */
public final class Transfers {
    private static final int BLOCK_BYTES = 4096;
    private static final String PIPE = "slow.pipe";

    private Transfers() {}

    public static void main(String[] args) throws Exception {
        new ProcessBuilder("mkfifo", PIPE).start().waitFor();
        ExecutorService threads = Executors.newCachedThreadPool();
        // Loading a class reads its file, which must not happen under one of the measured sites.
        Class.forName("Truth");
        Recorder.start();
        try (ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
                Socket client = new Socket(listener.getInetAddress(), listener.getLocalPort())) {
            threads.submit(() -> writeSocket(listener.accept().getOutputStream()));
            readSocket(client.getInputStream());
        }
        threads.submit(() -> writeFile(new FileOutputStream(PIPE)));
        // JDK 8 gives every file read of a thread the duration of its first, so make one read on a new thread.
        Executors.newSingleThreadExecutor().submit(() -> readFile(new FileInputStream(PIPE))).get();
        threads.shutdown();
        threads.awaitTermination(1, TimeUnit.MINUTES);
        Recorder.finish();
    }

    private static void readSocket(InputStream in) throws IOException {
        while (timedRead("Transfers.readSocket", in) > 0) {
            // Until the writer closes its end.
        }
    }

    private static int readFile(InputStream in) throws IOException {
        return timedRead("Transfers.readFile", in);
    }

    private static Void writeSocket(OutputStream out) throws IOException, InterruptedException {
        return trickle("Transfers.writeSocket", out, 15, 50);
    }

    private static Void writeFile(OutputStream out) throws IOException, InterruptedException {
        return trickle("Transfers.writeFile", out, 1, 500);
    }

    private static int timedRead(String site, InputStream in) throws IOException {
        byte[] buffer = new byte[BLOCK_BYTES];
        long start = System.nanoTime();
        int bytes = Math.max(0, in.read(buffer));
        Truth.add("nanos", site, System.nanoTime() - start);
        Truth.add("bytes", site, bytes);
        return bytes;
    }

    private static Void trickle(String site, OutputStream out, int blocks, int delayMillis)
            throws IOException, InterruptedException {
        for (int block = 0; block < blocks; block++) {
            Thread.sleep(delayMillis);
            out.write(new byte[BLOCK_BYTES]);
            Truth.add("bytes", site, BLOCK_BYTES);
        }
        out.close();
        return null;
    }
}
