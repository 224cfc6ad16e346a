package jheft;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.ExternalProfiler;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.profile.ProfilerException;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.TextResult;
import org.openjdk.jmh.runner.IterationType;
import org.openjdk.jmh.util.Utils;

/**
 * {@code -prof jheft.Profiler}: records each fork's measurement, and has jheft read the recordings.
 *
 * <p>For each benchmark, JMH makes one instance in its own JVM for the trial hooks, and one in each fork for the
 * iteration hooks. No hook may throw, because JMH would drop the benchmark's scores.
 */
public final class Profiler implements InternalProfiler, ExternalProfiler {
    private final Options options;

    private Recorder recorder;
    private final List<IterationResult> measured = new ArrayList<>();

    private List<String> jvmOptions;
    private int forksBegun;
    private Folder folder;
    private final StringBuilder remarks = new StringBuilder();

    /** For the service loader behind {@code -lprof}. */
    public Profiler() throws ProfilerException {
        this("");
    }

    public Profiler(String options) throws ProfilerException {
        this.options = new Options(options);
    }

    @Override
    public String getDescription() {
        return "CPU, allocation and lock profiles of every fork, read by jheft";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        if (recorder == null) {
            recorder = new Recorder(options, benchmark);
        }
        recorder.resume(iteration.getType());
    }

    @Override
    public Collection<TextResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        recorder.pause();
        if (result.getRawPrimaryResults().size() < benchmark.getThreads()) {
            // The benchmark threw, and JMH ends it here.
            recorder.close();
        } else if (iteration.getType() == IterationType.MEASUREMENT) {
            measured.add(result);
            if (measured.size() == iteration.getCount()) {
                recorder.finish();
                // With -f 0, JMH calls no trial hooks.
                if (benchmark.getForks() == 0) {
                    return collect(new BenchmarkResult(benchmark, measured), Utils.getPid(), 1);
                }
            }
        }
        return Collections.emptyList();
    }

    @Override
    public Collection<String> addJVMInvokeOptions(BenchmarkParams benchmark) {
        return Collections.emptyList();
    }

    @Override
    public Collection<String> addJVMOptions(BenchmarkParams benchmark) {
        if (jvmOptions == null) {
            jvmOptions = JvmOptions.acceptedBy(benchmark, options);
        }
        return jvmOptions;
    }

    @Override
    public void beforeTrial(BenchmarkParams benchmark) {
        forksBegun++;
    }

    @Override
    public Collection<TextResult> afterTrial(BenchmarkResult result, long pid, File stdout, File stderr) {
        return collect(result, pid, forksBegun - result.getParams().getWarmupForks());
    }

    @Override
    public boolean allowPrintOut() {
        return true;
    }

    @Override
    public boolean allowPrintErr() {
        return true;
    }

    /** Files one fork, and after the last gives the text that JMH prints. Warm-up forks have numbers below 1. */
    private Collection<TextResult> collect(BenchmarkResult result, long pid, int fork) {
        boolean isLast = fork >= Math.max(1, result.getParams().getForks());
        try {
            if (folder == null) {
                folder = new Folder(options.dir, result.getParams());
            }
            if (fork < 1) {
                folder.discard(pid);
            } else {
                folder.keep(result, pid, fork, remarks);
            }
            if (isLast) {
                new Summary(options, folder, remarks).write();
            }
        } catch (IOException | RuntimeException | LinkageError failure) {
            remarks.append(String.format("The profile of fork %s is incomplete: %s%n", fork, failure));
        }
        return isLast ? Collections.singleton(new TextResult(remarks.toString(), "jheft")) : Collections.emptyList();
    }
}
