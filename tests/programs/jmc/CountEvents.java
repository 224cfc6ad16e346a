import java.io.File;
import java.util.Map;
import java.util.TreeMap;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

/** Loads each recording with Mission Control's library, and prints lines of file, event type and count. */
public final class CountEvents {
    private CountEvents() {}

    public static void main(String[] files) throws Exception {
        for (String file : files) {
            Map<String, Long> counts = new TreeMap<>();
            for (IItemIterable events : JfrLoaderToolkit.loadEvents(new File(file))) {
                counts.merge(events.getType().getIdentifier(), events.getItemCount(), Long::sum);
            }
            counts.forEach((type, count) -> System.out.println(file + "\t" + type + "\t" + count));
        }
    }
}
