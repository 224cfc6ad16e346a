package jheft;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jheft.Options.Key;

/** Calls jheft on all forks of one benchmark, with everything but the benchmark's own work left out. */
final class Jheft {
    private final String program;
    private final List<String> shared = new ArrayList<>();

    Jheft(Options options, Folder folder) {
        program = options.get(Key.jheft, "jheft");
        folder.recordings.forEach(recording -> shared.add(recording.toString()));
        shared.add("--trim=" + Harness.CALLERS);
        shared.add("--exclude-thread=" + Harness.THREAD);
        folder.unmeasured.forEach(frame -> shared.add("--exclude=" + frame));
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
