import java.io.IOException;
import java.nio.file.Paths;
import java.text.ParseException;
import java.util.HashMap;
import java.util.Map;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/**
 * Records a program into recording.jfr, in the same way on every JDK. The property "settings" lists, with commas,
 * presets ("profile") and single settings ("jdk.ThreadPark#threshold=1 ms"). Without it, an agent is the recorder.
 */
final class Recorder {
    private static Recording recording;

    private Recorder() {}

    static void start() throws IOException, ParseException {
        String list = System.getProperty("settings");
        if (list == null) {
            return;
        }
        Map<String, String> settings = new HashMap<>();
        for (String item : list.split(",")) {
            String[] pair = item.split("=");
            if (pair.length == 2) {
                settings.put(pair[0], pair[1]);
            } else {
                settings.putAll(Configuration.getConfiguration(item).getSettings());
            }
        }
        recording = new Recording(settings);
        recording.setDestination(Paths.get("recording.jfr"));
        recording.start();
    }

    /** The start and the end of any recording each begin a new chunk in all the others. */
    static void rotateChunks() {
        try (Recording other = new Recording()) {
            other.start();
        }
    }

    static void finish() {
        if (recording != null) {
            recording.stop();
        }
        Truth.print();
        System.exit(0);
    }
}
