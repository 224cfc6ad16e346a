import java.io.IOException;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Configuration;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;

/**
 * Records an odd shape: OddRecordings huge-chunk|tiny-chunks|deep-stacks|many-threads|long-strings COUNT FILE.
 * Run it with -XX:-UseTLAB, so that each allocation is an event.
 */
public final class OddRecordings {
    private static final int USUAL_DEPTH = 12;
    /** Each level of descend is two frames, and a few lie above and below. */
    private static final int DEEPEST = 1018;

    private static final Random RANDOM = new Random(1);

    static volatile Object kept;

    @Name("bench.Request")
    static final class Request extends Event {
        String query;
        long rows;
    }

    private OddRecordings() {}

    public static void main(String[] arguments) throws IOException, ParseException, InterruptedException {
        String shape = arguments[0];
        int count = Integer.parseInt(arguments[1]);
        try (Recording recording = new Recording()) {
            // These settings repeat some 100 KB of events in each chunk, which is then not tiny.
            if (!shape.equals("tiny-chunks")) {
                recording.setSettings(Configuration.getConfiguration("profile").getSettings());
            }
            recording.enable("jdk.JVMInformation").with("period", "beginChunk");
            recording.enable("jdk.GarbageCollection");
            recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(20));
            recording.enable("jdk.ThreadPark").withThreshold(Duration.ZERO).withStackTrace();
            recording.disable("jdk.ObjectAllocationSample");
            recording.enable("jdk.ObjectAllocationOutsideTLAB").withStackTrace();
            recording.start();
            for (int number = 0; number < count; number++) {
                step(shape, number);
            }
            recording.stop();
            recording.dump(Path.of(arguments[2]));
        }
    }

    private static void step(String shape, int number) throws InterruptedException {
        switch (shape) {
            case "huge-chunk" -> descend(USUAL_DEPTH);
            case "deep-stacks" -> descend(DEEPEST);
            case "tiny-chunks" -> {
                descend(USUAL_DEPTH);
                if (number % 2 == 1) {
                    // The start and the end of any recording each begin a new chunk in all others.
                    try (Recording other = new Recording()) {
                        other.start();
                    }
                }
            }
            case "many-threads" -> Thread.ofPlatform().name("job-" + number).start(() -> descend(USUAL_DEPTH)).join();
            case "long-strings" -> request(longQuery(number));
            default -> throw new IllegalArgumentException(shape);
        }
    }

    /** Takes a random way down, so that the stacks differ from their roots on. */
    private static void descend(int depth) {
        if (depth == 0) {
            kept = new byte[64];
            // With the permit given, parking is an event that takes no time.
            LockSupport.unpark(Thread.currentThread());
            LockSupport.park(RANDOM);
            request("select 1");
        } else if (RANDOM.nextBoolean()) {
            left(depth - 1);
        } else {
            right(depth - 1);
        }
    }

    private static void left(int depth) {
        descend(depth);
    }

    private static void right(int depth) {
        descend(depth);
    }

    private static void request(String query) {
        Request request = new Request();
        request.query = query;
        request.rows = RANDOM.nextInt(1000);
        request.commit();
    }

    /** About 1.5 KB, with quotes to escape, letters beyond ASCII and a secret to mask. */
    private static String longQuery(int number) {
        StringBuilder query = new StringBuilder(2000).append("/* password=p").append(number).append(" */ ");
        query.append("select * from \"orders\" where city = 'Malm\u00f6' and id in (0");
        for (int item = 0; item < 140; item++) {
            query.append(", ").append(RANDOM.nextInt(100_000_000));
        }
        return query.append(")\n").toString();
    }
}
