package jheft;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jheft.Options.Key;

/** Has jheft write one benchmark's files, and lays out the top of each profile for JMH's output. */
final class Summary {
    private static final Pattern HARNESS = Pattern.compile(Harness.CALLERS);
    private static final Pattern EMPTY = Pattern.compile("nothing with any weight|no events for the");

    private final Options options;
    private final Folder folder;
    private final Jheft jheft;
    private final StringBuilder out;

    Summary(Options options, Folder folder, StringBuilder out) {
        this.options = options;
        this.folder = folder;
        this.jheft = new Jheft(options, folder);
        this.out = out;
    }

    void write() {
        if (folder.recordings.isEmpty()) {
            return;
        }
        if (options.isOn(Key.filter) && !options.event.equals("wall")) {
            line("All threads were sampled: filter applies only to event=wall.");
        }
        if (Stream.of("text", "flamegraph", "collapsed", "tree").anyMatch(options::wants)) {
            try {
                for (String event : options.events) {
                    profile(event);
                }
            } catch (IOException missing) {
                line("jheft was not found, so the recordings were kept but not read: %s", missing.getMessage());
                line("Put it on PATH, or name it with the option jheft=FILE.");
            }
        }
        line("Recordings:");
        folder.recordings.forEach(recording -> line("  %s", recording));
    }

    private void profile(String event) throws IOException {
        String profile = event.matches("wall|alloc|lock") ? event : event.equals("nativemem") ? "native" : "cpu";
        String rows = profile.equals("cpu") ? "--by=method" : "--by=site";
        try {
            table(Json.parse(jheft.run("top", profile, rows, "--limit=10", "--json")), profile);
            files(profile, rows);
        } catch (Command.Failure | RuntimeException failure) {
            String reason = String.valueOf(failure.getMessage());
            boolean isEmpty = EMPTY.matcher(reason).find();
            line("No %s profile: %s", profile, isEmpty ? "nothing of this kind was sampled in the benchmark." : reason);
        }
        line("");
    }

    private void table(Json top, String profile) throws IOException {
        String unit = top.get("unit").text();
        // The flight recorder's samples give shares of the CPU time, but not its sum.
        boolean isPerOperation = (options.isAsync || !profile.equals("cpu")) && folder.operations > 0;
        double total = top.get("total").number();
        line("%s: %s%.0f samples in %d operations", top.get("title").text(),
                isPerOperation ? perOperation(total, unit) + " from " : "",
                top.get("samples").number(), folder.operations);
        rows(top, isPerOperation);
        if (options.isOn(Key.threads)) {
            line("  By thread:");
            rows(Json.parse(jheft.run("top", profile, "--by=thread", "--limit=10", "--json")), isPerOperation);
        }
        top.get("notes").items.forEach(note -> line("  %s", note.text()));
    }

    private void rows(Json top, boolean isPerOperation) {
        for (Json row : top.get("rows").items) {
            double self = row.get("self").number();
            String name = row.get("name").text();
            if (self > 0) {
                line("  %5.1f%%  %s%s", 100 * self / top.get("total").number(),
                        isPerOperation ? String.format("%14s  ", perOperation(self, top.get("unit").text())) : "",
                        HARNESS.matcher(name).find() ? "[the loop around the benchmark]" : name);
            }
        }
    }

    private String perOperation(double weight, String unit) {
        BigDecimal rounded = new BigDecimal(weight / folder.operations, new MathContext(4));
        return rounded.toPlainString() + " " + unit.replace("nanoseconds", "ns").replace("bytes", "B") + "/op";
    }

    private void files(String profile, String rows) throws IOException {
        if (options.wants("text")) {
            jheft.run("top", profile, rows, "--limit=200", output("summary-" + profile + ".txt"));
            line("  Table: %s", file("summary-" + profile + ".txt"));
        }
        if (options.wants("tree")) {
            String name = "tree-" + profile + ".txt";
            jheft.run("top", profile, "--tree", "--limit=200", output(name));
            line("  Call tree: %s", file(name));
        }
        if (options.wants("collapsed")) {
            flame("Collapsed stacks", profile, "collapsed-" + profile + ".txt");
        }
        String direction = options.get(Key.direction, "both");
        if (options.wants("flamegraph") && !direction.equals("reverse")) {
            flame("Flame graph", profile, "flame-" + profile + "-forward.html");
        }
        if (options.wants("flamegraph") && !direction.equals("forward")) {
            flame("Reversed", profile, "flame-" + profile + "-reverse.html", "--reverse");
        }
    }

    private void flame(String label, String profile, String name, String... more) throws IOException {
        List<String> flags = new ArrayList<>(Arrays.asList(more));
        flags.add(output(name));
        if (options.isOn(Key.threads)) {
            flags.add("--threads");
        }
        if (options.isOn(Key.simple)) {
            flags.add("--simple");
        }
        if (options.isOn(Key.ann)) {
            flags.add("--kinds");
        }
        jheft.run("flame", profile, flags.toArray(new String[0]));
        line("  %s: %s", label, file(name));
    }

    private Path file(String name) {
        return folder.path.resolve(name);
    }

    private String output(String name) {
        return "--output=" + file(name);
    }

    /** JMH writes in the console's encoding, which may have no micro sign. */
    private void line(String format, Object... values) {
        out.append(String.format(Locale.ROOT, format + "%n", values).replace("\u00b5s", "us"));
    }
}
