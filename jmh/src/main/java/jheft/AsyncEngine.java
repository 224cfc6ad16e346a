package jheft;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.StringJoiner;
import jheft.Options.Key;
import one.profiler.AsyncProfiler;

/** Records with async-profiler, which adds a chunk to its file for each stretch. */
final class AsyncEngine implements Engine {
    private final AsyncProfiler profiler;
    private final boolean isFiltered;
    private final int workers;
    /** Not under the user's folder, because async-profiler reads a path's commas and percent signs as its own. */
    private final Path scratch;
    private final String command;

    AsyncEngine(Options options, int workers) throws IOException {
        String library = options.has(Key.libPath) ? new File(options.get(Key.libPath, null)).getAbsolutePath() : null;
        this.profiler = AsyncProfiler.getInstance(library);
        this.isFiltered = options.isOn(Key.filter);
        this.workers = workers;
        this.scratch = Files.createTempFile("jheft", ".jfr");
        this.command = "resume," + arguments(options) + ",jfr,file=" + scratch;
    }

    private static String arguments(Options options) {
        StringJoiner arguments = new StringJoiner(",").add("jstackdepth=" + options.stackDepth);
        for (String event : options.events) {
            switch (event) {
                case "alloc":
                    arguments.add("alloc=" + options.get(Key.alloc, "512k"));
                    break;
                case "lock":
                    arguments.add("lock=" + options.get(Key.lock, "10us"));
                    break;
                case "wall":
                    arguments.add("event=wall,interval=" + options.get(Key.interval, "10ms"));
                    break;
                case "nativemem":
                    arguments.add("nativemem=" + options.get(Key.interval, "0"));
                    break;
                default:
                    arguments.add("event=" + event);
                    if (options.has(Key.interval)) {
                        arguments.add("interval=" + options.get(Key.interval, null));
                    }
            }
        }
        return arguments + (options.isOn(Key.filter) ? ",filter" : "");
    }

    @Override
    public void resume() throws IOException {
        profiler.execute(command);
        if (isFiltered) {
            ThreadFilter.connect(profiler, workers);
        }
    }

    @Override
    public void pause() {
        profiler.stop();
    }

    @Override
    public void save(Path file) throws IOException {
        // Copied into a new file, which gets the user's usual permissions and not a temporary file's.
        try (InputStream chunks = Files.newInputStream(scratch)) {
            Files.copy(chunks, file, StandardCopyOption.REPLACE_EXISTING);
        }
    }

    @Override
    public void close() throws IOException {
        ThreadFilter.disconnect();
        Files.delete(scratch);
    }
}
