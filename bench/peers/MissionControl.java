import java.io.File;
import java.util.Map;
import java.util.concurrent.Future;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import org.openjdk.jmc.flightrecorder.rules.IResult;
import org.openjdk.jmc.flightrecorder.rules.IRule;
import org.openjdk.jmc.flightrecorder.rules.RuleRegistry;
import org.openjdk.jmc.flightrecorder.rules.util.RulesToolkit;

/** Loads a recording with Mission Control's library, and runs every rule, on all cores. */
public final class MissionControl {
    private MissionControl() {}

    public static void main(String[] args) throws Exception {
        IItemCollection events = JfrLoaderToolkit.loadEvents(new File(args[0]));
        int threads = Runtime.getRuntime().availableProcessors();
        Map<IRule, Future<IResult>> results =
                RulesToolkit.evaluateParallel(RuleRegistry.getRules(), events, null, threads);
        for (Map.Entry<IRule, Future<IResult>> result : results.entrySet()) {
            System.out.println(result.getKey().getId() + ": " + result.getValue().get().getSeverity());
        }
    }
}
