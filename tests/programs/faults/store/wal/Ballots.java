package store.wal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;

/** Fault: Journal.append forces the file to disk after every vote. */
public final class Ballots {
    public static void main(String[] args) throws IOException {
        int[] tally = new int[5];
        try (FileChannel file =
                FileChannel.open(Paths.get("votes.wal"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            Journal journal = new Journal(file);
            System.out.println("running");
            for (int voter = 0; ; voter++) {
                cast(journal, tally, voter);
            }
        }
    }

    private static void cast(Journal journal, int[] tally, int voter) throws IOException {
        journal.append(voter);
        tally[voter % tally.length]++;
    }
}

final class Journal {
    private final ByteBuffer page = ByteBuffer.allocateDirect(4096);
    private final FileChannel file;

    Journal(FileChannel file) {
        this.file = file;
    }

    void append(int voter) throws IOException {
        file.write(page.putInt(0, voter).duplicate(), voter % 256L * page.capacity());
        file.force(true);
    }
}
