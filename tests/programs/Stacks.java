import java.nio.file.Paths;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;

/** Emits events of known amounts from overloads and from a deep recursion, and dumps the recording halfway too. */
public final class Stacks {
    @Name("test.Step")
    private static final class Step extends Event {
        long amount;
    }

    private Stacks() {}

    public static void main(String[] args) throws Exception {
        try (Recording recording = new Recording()) {
            recording.start();
            step(1);
            step("twenty", new long[20]);
            recording.dump(Paths.get("earlier.jfr"));
            descend(100);
            recording.dump(Paths.get("recording.jfr"));
        }
    }

    private static void step(int amount) {
        Step step = new Step();
        step.amount = amount;
        step.commit();
    }

    private static void step(String name, long[] items) {
        Step step = new Step();
        step.amount = items.length;
        step.commit();
    }

    private static void descend(int depth) {
        if (depth == 0) {
            step(300);
        } else {
            descend(depth - 1);
        }
    }
}
