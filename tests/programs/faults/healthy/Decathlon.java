package healthy;

import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Keeps one core busy, in equal turns of ten different jobs. */
public final class Decathlon {
    private static final long TURN_NANOS = 700_000;
    private static final int[] DATA = new Random(1).ints(4000, 1, 1000).toArray();
    private static final int[] SCRATCH = new int[DATA.length];
    static volatile long score;

    public static void main(String[] args) {
        LongSupplier[] jobs = {
            Decathlon::sort, Decathlon::hash, Decathlon::divide, Decathlon::roots, Decathlon::peaks,
            Decathlon::histogram, Decathlon::walk, Decathlon::smooth, Decathlon::bestRun, Decathlon::scramble
        };
        System.out.println("running");
        while (true) {
            for (LongSupplier job : jobs) {
                for (long end = System.nanoTime() + TURN_NANOS; System.nanoTime() < end; ) {
                    score += job.getAsLong();
                }
            }
        }
    }

    private static long sort() {
        System.arraycopy(DATA, 0, SCRATCH, 0, 500);
        Arrays.sort(SCRATCH, 0, 500);
        return SCRATCH[250];
    }

    private static long hash() {
        long hash = 17;
        for (int value : DATA) {
            hash = (hash ^ value) * 1_099_511_628_211L;
        }
        return hash;
    }

    private static long divide() {
        long sum = 0;
        for (int value : DATA) {
            sum += 1_000_003 % value;
        }
        return sum;
    }

    private static long roots() {
        double sum = 0;
        for (int value : DATA) {
            sum += Math.sqrt(value);
        }
        return (long) sum;
    }

    private static long peaks() {
        int peaks = 0;
        for (int at = 1; at < DATA.length - 1; at++) {
            peaks += DATA[at] > DATA[at - 1] && DATA[at] > DATA[at + 1] ? 1 : 0;
        }
        return peaks;
    }

    private static long histogram() {
        for (int value : DATA) {
            SCRATCH[value]++;
        }
        return SCRATCH[1];
    }

    private static long walk() {
        int at = 0;
        for (int step = 0; step < DATA.length; step++) {
            at = (at + DATA[at]) % DATA.length;
        }
        return at;
    }

    private static long smooth() {
        double level = 0;
        for (int value : DATA) {
            level = 0.9 * level + 0.1 * value;
        }
        return (long) level;
    }

    private static long bestRun() {
        int run = 0;
        int best = 0;
        for (int value : DATA) {
            run = Math.max(0, run + value - 500);
            best = Math.max(best, run);
        }
        return best;
    }

    private static long scramble() {
        long state = 1;
        for (int value : DATA) {
            state = Long.rotateLeft(state, value) + value;
        }
        return state;
    }
}
