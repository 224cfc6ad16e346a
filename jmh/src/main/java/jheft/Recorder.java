package jheft;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.runner.IterationType;
import org.openjdk.jmh.util.Utils;

/**
 * Records the iterations of one fork. After a failure it says why, and lets the benchmark go on alone.
 *
 * <p>Warm-up gets a recording too, which is thrown away. Starting a profiler loads classes and discards compiled code,
 * and that must not fall into the measurement.
 */
final class Recorder {
    private interface Step {
        void run() throws Exception;
    }

    private final Options options;
    private final BenchmarkParams benchmark;
    private IterationType phase;
    private Engine engine;
    private boolean hasFailed;

    Recorder(Options options, BenchmarkParams benchmark) {
        this.options = options;
        this.benchmark = benchmark;
    }

    void resume(IterationType iteration) {
        attempt(() -> {
            if (iteration != phase) {
                close();
                phase = iteration;
                engine = options.isAsync ? new AsyncEngine(options, benchmark.getThreads()) : new JfrEngine(options);
            }
            engine.resume();
        });
    }

    void pause() {
        attempt(() -> engine.pause());
    }

    /** Leaves the recording where {@link Folder} looks for it. */
    void finish() {
        attempt(() -> {
            Path file = Folder.handover(options.dir, Utils.getPid());
            Files.createDirectories(file.getParent());
            engine.save(file);
        });
        close();
    }

    void close() {
        try {
            if (engine != null) {
                engine.close();
            }
        } catch (IOException | RuntimeException failure) {
            System.err.println("jheft.Profiler cannot end its recording: " + failure);
        }
        engine = null;
    }

    private void attempt(Step step) {
        try {
            if (!hasFailed) {
                step.run();
            }
        } catch (Exception | LinkageError | InternalError failure) {
            System.err.println("jheft.Profiler cannot record this fork: " + failure);
            hasFailed = true;
            close();
        }
    }
}
