package demo;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** Calls another method in each phase of a run. Only {@code inMeasurement} belongs in a profile. */
public class Phases {
    @State(Scope.Thread)
    public static class Phase {
        boolean isWarmUp;
        long prepared;

        @Setup(Level.Iteration)
        public void prepare(IterationParams iteration) {
            isWarmUp = iteration.getType() == IterationType.WARMUP;
            prepared = inSetUp();
        }
    }

    @Benchmark
    public long run(Phase phase) {
        return phase.isWarmUp ? inWarmUp() : inMeasurement();
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    static long inSetUp() {
        return Receipts.checksum(50_000_000);
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    static long inWarmUp() {
        return Receipts.checksum(100_000);
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    static long inMeasurement() {
        return Receipts.checksum(100_000);
    }
}
