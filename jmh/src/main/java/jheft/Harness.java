package jheft;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Patterns for the frames that are JMH's work and not the benchmark's. */
final class Harness {
    /** For {@code --trim}: JMH's generated class, and what calls that. */
    static final String CALLERS = "_jmhTest\\.|^org\\.openjdk\\.jmh\\.runner\\.BenchmarkHandler";

    /** For {@code --exclude-thread}. Its frames do not always give it away, since a profiler's stack walk can fail. */
    static final String THREAD = "main";

    private Harness() {}

    /** For {@code --exclude}. */
    static List<String> unmeasured(BenchmarkParams benchmark) {
        List<String> frames = new ArrayList<>(Arrays.asList(
                // JMH's main thread, its link to the host, and the workers' waits for each other
                "^org\\.openjdk\\.jmh\\.runner\\.(BaseRunner|link\\.|InfraControl)",
                "^org\\.openjdk\\.jmh\\.(results\\.|util\\.SampleBuffer)",
                // Where states are constructed
                "\\._jmh_tryInit_",
                "^jdk\\.jfr\\.internal\\.PlatformRecorder",
                "^jheft\\.ThreadFilter\\.awaitStarts"));
        Fixtures.of(benchmark).forEach(method -> frames.add("^" + method.replaceAll("[.$]", "\\\\$0") + "$"));
        return frames;
    }
}
