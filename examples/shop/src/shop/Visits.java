package shop;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** Keeps a snapshot of recent requests, for support staff to look at. */
final class Visits {
    private static final int RECENT = 100;
    private static final int SNAPSHOT_BYTES = 4096;
    private static final Map<Long, byte[]> SNAPSHOTS = new LinkedHashMap<>();

    private final boolean keepForever;

    Visits(boolean keepForever) {
        this.keepForever = keepForever;
    }

    /** The leak: with {@code keepForever}, nothing ever leaves the map. */
    void remember(long requestId, String path) {
        byte[] snapshot = Arrays.copyOf(path.getBytes(StandardCharsets.UTF_8), SNAPSHOT_BYTES);
        synchronized (SNAPSHOTS) {
            SNAPSHOTS.put(requestId, snapshot);
            if (!keepForever && SNAPSHOTS.size() > RECENT) {
                SNAPSHOTS.remove(SNAPSHOTS.keySet().iterator().next());
            }
        }
    }
}
