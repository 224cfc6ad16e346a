import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** Fault: emit writes a file one byte at a time, with no buffer. */
public final class Spooler {
    public static void main(String[] args) throws IOException {
        System.out.println("running");
        while (true) {
            try (OutputStream file = new FileOutputStream("labels.txt")) {
                printLabels(file);
            }
        }
    }

    private static void printLabels(OutputStream file) throws IOException {
        for (int parcel = 0; parcel < 20_000; parcel++) {
            emit(file, "Parcel " + parcel + ", this side up\n");
        }
    }

    private static void emit(OutputStream file, String label) throws IOException {
        for (byte letter : label.getBytes(StandardCharsets.US_ASCII)) {
            file.write(letter);
        }
    }
}
