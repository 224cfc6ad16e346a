package jheft;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.openjdk.jmh.profile.ProfilerException;

/** What follows the colon in {@code -prof jheft.Profiler:key=value;key=value}. */
final class Options {
    private static final String TIME = "([0-9]{1,12})(ns|us|ms|s)?";
    private static final String SIZE = "[0-9]{1,12}[kmgKMG]?";
    private static final String FLAG = "(true|false)?";
    private static final String OUTPUTS = "((text|collapsed|flamegraph|tree|jfr)(,|$))+";

    /** Spelled as the user writes them. */
    enum Key {
        event("NAME", "[^,]+", "cpu, alloc, lock, wall or any event of async-profiler (default: the first three)"),
        engine("jfr|async", "jfr|async", "What records (default: jfr, unless an option needs async-profiler)"),
        output("LIST", OUTPUTS, "text, flamegraph, collapsed, tree, jfr (default: the first two)"),
        dir("FOLDER", ".+", "Where the files go (default: jheft-profiles)"),
        direction("forward|reverse|both", "forward|reverse|both", "Of the flame graphs (default: both)"),
        interval("TIME", TIME + "|" + SIZE, "Between samples: nanoseconds, or 1ms (default: 10ms)"),
        alloc("[BYTES]", "(" + SIZE + ")?", "Profile allocation too; a size such as 512k needs async-profiler"),
        lock("[TIME]", "(" + TIME + ")?", "Profile locks too, from waits this long (default: 100us; async: 10us)"),
        filter("BOOLEAN", FLAG, "With event=wall, sample only workers and those given to jheft.ThreadFilter"),
        threads("BOOLEAN", FLAG, "Keep threads apart"),
        simple("BOOLEAN", FLAG, "Leave out packages"),
        sig("BOOLEAN", FLAG, "Give methods' parameter types"),
        ann("BOOLEAN", FLAG, "Mark frames as interpreted, compiled or inlined"),
        include("LIST", ".+", "Only stacks with such a frame"),
        exclude("LIST", ".+", "No stacks with such a frame"),
        libPath("FILE", ".+", "Another async-profiler library than the one in the jar"),
        configName("NAME", ".+", "JFR settings in place of jheft's: default, profile or a .jfc file"),
        stackDepth("FRAMES", "[1-9][0-9]{0,3}", "The deepest stack that is kept whole (default: 256)"),
        jheft("FILE", ".+", "The jheft program (default: the one on PATH)"),
        help("", "", "List the options");

        private final String usage;
        private final String valid;
        private final String meaning;

        Key(String value, String valid, String meaning) {
            this.usage = value.isEmpty() ? name() : name() + "=" + value;
            this.valid = valid;
            this.meaning = meaning;
        }
    }

    private static final Set<Key> LISTS = EnumSet.of(Key.output, Key.include, Key.exclude);

    private final Map<Key, String> given;
    final String event;
    final String dir;
    final String stackDepth;
    final boolean isAsync;
    /** The events to record, as async-profiler names them. */
    final Set<String> events = new LinkedHashSet<>();

    Options(String line) throws ProfilerException {
        given = parse(line);
        if (has(Key.help)) {
            throw new ProfilerException(help());
        }
        event = get(Key.event, "cpu");
        dir = get(Key.dir, "jheft-profiles");
        stackDepth = get(Key.stackDepth, "256");
        events.add(event);
        for (Key secondary : EnumSet.of(Key.alloc, Key.lock)) {
            if (has(secondary) || !has(Key.event)) {
                events.add(secondary.name());
            }
        }
        // As in async-profiler, the interval belongs to the main event.
        if (has(Key.interval) && event.matches("alloc|lock")) {
            Key own = Key.valueOf(event);
            given.put(own, checked(own, get(own, given.remove(Key.interval))));
        } else if (has(Key.interval) && event.matches("cpu|wall") && !given.get(Key.interval).matches(TIME)) {
            throw new ProfilerException("interval=" + given.get(Key.interval) + " is no time: write 1ms or 1000000");
        }
        isAsync = chooseAsync();
    }

    private static Map<Key, String> parse(String line) throws ProfilerException {
        Map<Key, String> given = new EnumMap<>(Key.class);
        for (String option : line.split(";")) {
            if (option.trim().isEmpty()) {
                continue;
            }
            String[] parts = option.trim().split("=", 2);
            Key key = Arrays.stream(Key.values())
                    .filter(known -> known.name().equals(parts[0]))
                    .findAny()
                    .orElseThrow(() -> new ProfilerException("Unknown option " + parts[0] + ". " + help()));
            String value = checked(key, parts.length == 2 ? parts[1] : "");
            given.merge(key, value, (first, second) -> LISTS.contains(key) ? first + "," + second : second);
        }
        return given;
    }

    private static String checked(Key key, String value) throws ProfilerException {
        if (!value.matches(key.valid)) {
            throw new ProfilerException(
                    String.format("Cannot use %s=%s. Write %s: %s", key, value, key.usage, key.meaning));
        }
        return value;
    }

    private static String help() {
        return Arrays.stream(Key.values())
                .map(key -> String.format("%n  %-31s %s", key.usage, key.meaning))
                .collect(Collectors.joining("", "The options of jheft.Profiler, with ; between them:", ""));
    }

    private boolean chooseAsync() throws ProfilerException {
        List<String> reasons = new ArrayList<>();
        if (!event.matches("cpu|alloc|lock")) {
            reasons.add("event=" + event);
        }
        for (Key key : EnumSet.of(Key.alloc, Key.libPath)) {
            if (get(key, null) != null) {
                reasons.add(key + "=" + given.get(key));
            }
        }
        String engine = get(Key.engine, reasons.isEmpty() ? "jfr" : "async");
        if (engine.equals("jfr") && !reasons.isEmpty()) {
            throw new ProfilerException(reasons.get(0) + " needs engine=async");
        }
        if (engine.equals("async") && has(Key.configName)) {
            throw new ProfilerException("configName is for engine=jfr, and cannot be used with async-profiler");
        }
        return engine.equals("async");
    }

    boolean has(Key key) {
        return given.containsKey(key);
    }

    boolean isOn(Key key) {
        return has(key) && !given.get(key).equals("false");
    }

    String get(Key key, String otherwise) {
        return given.getOrDefault(key, "").isEmpty() ? otherwise : given.get(key);
    }

    List<String> list(Key key) {
        return has(key) ? Arrays.asList(given.get(key).split(",")) : Collections.emptyList();
    }

    boolean wants(String output) {
        return has(Key.output) ? list(Key.output).contains(output) : output.matches("text|flamegraph");
    }

    long nanos(Key key, String otherwise) {
        Matcher time = Pattern.compile(TIME).matcher(get(key, otherwise));
        if (!time.matches()) {
            throw new IllegalArgumentException(key + " is no time");
        }
        int thousands = Math.max(0, Arrays.asList("ns", "us", "ms", "s").indexOf(time.group(2)));
        return (long) (Long.parseLong(time.group(1)) * Math.pow(1000, thousands));
    }
}
