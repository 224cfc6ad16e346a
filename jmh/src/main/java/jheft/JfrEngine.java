package jheft;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.text.ParseException;
import java.util.HashMap;
import java.util.Map;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import jheft.Options.Key;

/** Records with the JVM's own flight recorder. That has no pause, so a pause switches the events off. */
final class JfrEngine implements Engine {
    private static final long SHORTEST_PERIOD_NANOS = 1_000_000;

    private final Map<String, String> running = new HashMap<>();
    private final Map<String, String> paused = new HashMap<>();
    private final Recording recording;

    JfrEngine(Options options) throws IOException, ParseException {
        String name = options.get(Key.configName, "profile");
        boolean isFile = name.endsWith(".jfc");
        Configuration base = isFile ? Configuration.create(Paths.get(name)) : Configuration.getConfiguration(name);
        running.putAll(base.getSettings());
        if (!isFile) {
            // These hold secrets.
            set("enabled", "false", "InitialEnvironmentVariable", "SystemProcess", "ProcessStart");
        }
        // The JVM keeps these samples from one recording to the next, so they would show the warm-up.
        set("enabled", "false", "OldObjectSample");
        sample(options);
        running.forEach((key, value) -> paused.put(key, endsInPause(key) ? "false" : value));
        recording = new Recording();
        recording.setName("jheft");
    }

    /** A configuration that the user named changes only where an option says so. */
    private void sample(Options options) {
        boolean isOurs = !options.has(Key.configName);
        if (isOurs || options.has(Key.interval)) {
            long period = Math.max(SHORTEST_PERIOD_NANOS, options.nanos(Key.interval, "10ms"));
            set("period", period + " ns", "ExecutionSample");
        }
        if (options.events.contains("alloc") && (isOurs || options.has(Key.alloc))) {
            // An allocation sample stands for all bytes since the last, even those of a pause. A TLAB's size does not.
            set("enabled", "false", "ObjectAllocationSample");
            enable("ObjectAllocationInNewTLAB", "ObjectAllocationOutsideTLAB");
        }
        if (options.events.contains("lock") && (isOurs || options.has(Key.lock))) {
            enable("JavaMonitorEnter", "ThreadPark");
            set("threshold", options.nanos(Key.lock, "100us") + " ns", "JavaMonitorEnter", "ThreadPark");
        }
    }

    private void enable(String... events) {
        set("enabled", "true", events);
        set("stackTrace", "true", events);
    }

    private void set(String setting, String value, String... events) {
        for (String event : events) {
            running.put("jdk." + event + "#" + setting, value);
        }
    }

    /** What describes the JVM, its load and the recording stays on. */
    private boolean endsInPause(String key) {
        boolean isPeriodic = running.containsKey(key.replace("#enabled", "#period"));
        return key.endsWith("#enabled") && !key.startsWith("jdk.Active") && (!isPeriodic || key.contains("Sample#"));
    }

    @Override
    public void resume() {
        recording.setSettings(running);
        if (recording.getState() == RecordingState.NEW) {
            recording.start();
        }
    }

    @Override
    public void pause() {
        recording.setSettings(paused);
    }

    @Override
    public void save(Path file) throws IOException {
        recording.stop();
        recording.dump(file);
    }

    @Override
    public void close() {
        recording.close();
    }
}
