package demo;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;

/** Prints and signs receipts. With {@code -Dfixed=true}, the text is no longer copied for every line. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(2)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
public class Receipts {
    private static final boolean FIXED = Boolean.getBoolean("fixed");

    @Param("100")
    public int lines;

    @Param("Tea, 250 g")
    public String item;

    private long journal;

    @Benchmark
    public String print() {
        return FIXED ? append() : concatenate();
    }

    @Benchmark
    public long sign() {
        return checksum(lines * 100);
    }

    @Benchmark
    @Threads(2)
    public long book() {
        return enter();
    }

    private String concatenate() {
        String text = "";
        for (int line = 0; line < lines; line++) {
            text = text.concat(item);
        }
        return text;
    }

    private String append() {
        StringBuilder text = new StringBuilder(lines * item.length());
        for (int line = 0; line < lines; line++) {
            text.append(item);
        }
        return text.toString();
    }

    private synchronized long enter() {
        journal += checksum(lines * 3000);
        return journal;
    }

    static long checksum(int rounds) {
        long sum = rounds;
        for (long round = 0; round < rounds; round++) {
            sum = (sum ^ sum >>> 29) * 0x9E3779B97F4A7C15L + round;
        }
        return sum;
    }
}
