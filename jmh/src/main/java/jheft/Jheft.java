package jheft;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jheft.Options.Key;

/** Calls jheft on all forks of one benchmark, with everything but the benchmark's own work left out. */
final class Jheft {
    /** The frames that call a benchmark method: JMH's generated class, and what calls that. */
    static final String HARNESS = "_jmhTest\\.|^org\\.openjdk\\.jmh\\.runner\\.BenchmarkHandler";

    private static final String[] NOT_MEASURED = {
        // JMH's main thread, its link to the host, and the workers' waits for each other
        "^org\\.openjdk\\.jmh\\.runner\\.(BaseRunner|link\\.|InfraControl)",
        "^org\\.openjdk\\.jmh\\.(results\\.|util\\.SampleBuffer)",
        // Where states are constructed
        "\\._jmh_tryInit_",
        "^jdk\\.jfr\\.internal\\.PlatformRecorder",
        "^jheft\\.ThreadFilter\\.awaitStarts",
    };

    private final String program;
    private final List<String> shared = new ArrayList<>();

    Jheft(Options options, Folder folder) {
        program = options.get(Key.jheft, "jheft");
        folder.recordings.forEach(recording -> shared.add(recording.toString()));
        shared.add("--trim=" + HARNESS);
        Arrays.stream(NOT_MEASURED).forEach(frame -> shared.add("--exclude=" + frame));
        folder.fixtures.forEach(method -> shared.add("--exclude=^" + method.replaceAll("[.$]", "\\\\$0") + "$"));
        for (Key key : Arrays.asList(Key.include, Key.exclude)) {
            // async-profiler's patterns have slashes in packages.
            options.list(key).forEach(frame -> shared.add("--" + key + "=" + frame.replace('/', '.')));
        }
        if (options.isOn(Key.sig)) {
            shared.add("--signatures");
        }
    }

    /** Gives the standard output. */
    String run(String command, String profile, String... flags) throws IOException {
        List<String> arguments = new ArrayList<>(Arrays.asList(command, "--profile=" + profile));
        arguments.addAll(Arrays.asList(flags));
        arguments.addAll(shared);
        return Command.run(program, arguments);
    }
}
