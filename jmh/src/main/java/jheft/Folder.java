package jheft;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.results.format.ResultFormatFactory;
import org.openjdk.jmh.results.format.ResultFormatType;

/** The files of one benchmark with one set of parameters: {@code fork-N.jfr}, and its scores in {@code fork-N.json}. */
final class Folder {
    final Path path;
    final List<String> unmeasured;
    final List<Path> recordings = new ArrayList<>();
    /** How many the recordings cover. */
    long operations;

    private final String dir;
    private boolean isOurs;

    Folder(String dir, BenchmarkParams benchmark) {
        this.dir = dir;
        this.path = Paths.get(dir, name(benchmark)).toAbsolutePath();
        this.unmeasured = Harness.unmeasured(benchmark);
    }

    /** Where a fork leaves its recording. It does not know its own number, nor whether it only warms up. */
    static Path handover(String dir, long pid) {
        return Paths.get(dir, ".fork-" + pid + ".part").toAbsolutePath();
    }

    /** Short and plain enough for every file system. The hash keeps apart names that would then be the same. */
    private static String name(BenchmarkParams benchmark) {
        String method = benchmark.getBenchmark() + "-" + benchmark.getMode().shortLabel();
        String parameters = benchmark.getParamsKeys().stream()
                .map(key -> "-" + key + "-" + benchmark.getParam(key))
                .collect(Collectors.joining());
        String hash = UUID.nameUUIDFromBytes(benchmark.id().getBytes(UTF_8)).toString().substring(0, 8);
        String name = method.substring(Math.max(0, method.length() - 70))
                + parameters.substring(0, Math.min(40, parameters.length()));
        return name.replaceAll("[^A-Za-z0-9.-]", "_")
                        // No hidden files, and none of Windows's device names.
                        .replaceFirst("(?i)^(|con|prn|aux|nul|com\\d|lpt\\d)\\.", "$1_")
                + "-" + hash;
    }

    void discard(long pid) throws IOException {
        Files.deleteIfExists(handover(dir, pid));
    }

    void keep(BenchmarkResult result, long pid, int fork, StringBuilder remarks) throws IOException {
        if (!isOurs && Files.exists(path)) {
            remarks.append(String.format("The files of an earlier run were moved to %s%n", moveAside()));
        }
        isOurs = true;
        Files.createDirectories(path);
        long count = result.getIterationResults().stream()
                .mapToLong(iteration -> iteration.getMetadata().getAllOps())
                .sum();
        Files.write(path.resolve("fork-" + fork + ".json"), scores(result, count).getBytes(UTF_8));
        if (Files.exists(handover(dir, pid))) {
            recordings.add(Files.move(handover(dir, pid), path.resolve("fork-" + fork + ".jfr")));
            operations += count;
        } else {
            remarks.append(String.format("Fork %s left no recording; its output above says why.%n", fork));
        }
    }

    /** Into a hidden folder, which jheft passes over unless it is named. */
    private Path moveAside() throws IOException {
        for (int run = 1; ; run++) {
            Path earlier = path.resolveSibling(".earlier-" + run).resolve(path.getFileName());
            if (!Files.exists(earlier)) {
                Files.createDirectories(earlier.getParent());
                return Files.move(path, earlier);
            }
        }
    }

    /** JMH's own JSON, with what a reader of the recording must know besides. */
    private String scores(BenchmarkResult result, long count) throws IOException {
        ByteArrayOutputStream json = new ByteArrayOutputStream();
        try (PrintStream out = new PrintStream(json, false, "UTF-8")) {
            RunResult run = new RunResult(result.getParams(), Collections.singleton(result));
            ResultFormatFactory.getInstance(ResultFormatType.JSON, out).writeOut(Collections.singleton(run));
        }
        String added = String.format(
                "%n        \"operations\" : %s,%n        \"trim\" : [%s],%n        \"exclude\" : [%s],"
                        + "%n        \"excludeThread\" : [%s],",
                count,
                quote(Harness.CALLERS),
                unmeasured.stream().map(Folder::quote).collect(Collectors.joining(", ")),
                quote(Harness.THREAD));
        StringBuilder text = new StringBuilder(json.toString("UTF-8"));
        return text.insert(text.indexOf("{") + 1, added).toString();
    }

    private static String quote(String pattern) {
        return '"' + pattern.replace("\\", "\\\\") + '"';
    }
}
