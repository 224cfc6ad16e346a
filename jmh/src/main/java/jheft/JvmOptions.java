package jheft;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;

/** The options that a fork needs from its start. */
final class JvmOptions {
    private JvmOptions() {}

    /** Leaves out what the JVM refuses: one without a flight recorder would not start, and so give no scores. */
    static List<String> acceptedBy(BenchmarkParams benchmark, Options options) {
        String java = benchmark.getJvm();
        List<String> accepted = new ArrayList<>();
        // Without this, time in inlined methods is charged to the nearest safepoint.
        offer(java, accepted, "-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints");
        if (options.events.contains("alloc") && benchmark.getJdkVersion().startsWith("1.8")) {
            // Without this, code from C1 allocates without any event.
            offer(java, accepted, "-XX:-FastTLABRefill");
        }
        if (options.isAsync) {
            offer(java, accepted, "--enable-native-access=ALL-UNNAMED");
        } else {
            offer(java, accepted, "-XX:FlightRecorderOptions=stackdepth=" + options.stackDepth);
        }
        return accepted;
    }

    private static void offer(String java, List<String> accepted, String... options) {
        List<String> trial = new ArrayList<>(Arrays.asList(options));
        trial.add("-version");
        try {
            Command.run(java, trial);
            accepted.addAll(Arrays.asList(options));
        } catch (IOException refused) {
            // If the profiler cannot do without them, it says so in the fork.
        }
    }
}
