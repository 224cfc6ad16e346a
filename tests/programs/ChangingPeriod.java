import java.time.Duration;
import jdk.jfr.Recording;

/** Two sites run equally long, but a second recording shortens the sampling period while one of them runs. */
public final class ChangingPeriod {
    private ChangingPeriod() {}

    public static void main(String[] args) throws Exception {
        Spinner.warmUp();
        Recorder.start();
        sampledRarely();
        try (Recording detailed = new Recording()) {
            detailed.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(20));
            detailed.start();
            sampledOften();
        }
        sampledRarely();
        Recorder.finish();
    }

    private static void sampledRarely() {
        Spinner.spin("ChangingPeriod.sampledRarely", 1000);
    }

    private static void sampledOften() {
        Spinner.spin("ChangingPeriod.sampledOften", 2000);
    }
}
