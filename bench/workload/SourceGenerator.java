import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes valid Java by expanding templates at random. In a template, {@code #S} is a statement,
 * {@code #I} an int, {@code #T} a string, {@code #B} a boolean and {@code #V} a variable name of its own.
 */
final class SourceGenerator {
    private static final int METHODS = 5;
    private static final int DEPTH = 2;
    private static final Pattern HOLE = Pattern.compile("#[SITB]");

    private static final List<String> STATEMENTS = List.of(
            "numbers.add(#I);",
            "if (#B) { #S } else { #S }",
            "for (int #V = 0; #V < #I; #V++) { #S }",
            "for (String #V : counts.keySet()) { counts.put(#V, #I); #S }",
            "while (n > 0 && #B) { #S }",
            "try { #S } catch (IllegalStateException #V) { #S } finally { numbers.clear(); }",
            "try (var #V = new Scanner(#T)) { #S }",
            "switch (#T) { case \"a\" -> { #S } default -> { #S } }",
            "synchronized (numbers) { #S }",
            "numbers.forEach(#V -> { #S });",
            "new Runnable() { public void run() { #S } }.run();",
            "counts.merge(#T, #I, Integer::sum);");
    private static final List<String> INTS = List.of(
            "n",
            "(#I + #I)",
            "(#B ? #I : #I)",
            "Math.max(#I, #I)",
            "#T.length()",
            "counts.getOrDefault(#T, n).intValue()",
            "numbers.stream().mapToInt(#V -> #V * #I).sum()");
    private static final List<String> STRINGS = List.of(
            "text",
            "(#T + #I)",
            "String.format(\"%s %d\", #T, #I)",
            "new StringBuilder(#T).append(#B).toString()",
            "Optional.of(text).map(#V -> #V + #T).orElse(text)",
            "numbers.stream().map(String::valueOf).collect(Collectors.joining(#T))");
    private static final List<String> BOOLEANS = List.of(
            "text.isEmpty()",
            "(#I < #I)",
            "(#B || #B)",
            "#T.equals(#T)",
            "((Object) #T instanceof String #V && #V.isBlank())",
            "numbers.stream().anyMatch(#V -> #V > #I)");

    private final Random random;
    private int variables;

    SourceGenerator(long seed) {
        random = new Random(seed);
    }

    String generateClass() {
        StringBuilder source = new StringBuilder("""
                import java.util.*;
                import java.util.stream.*;
                class Generated {
                    final List<Integer> numbers = new ArrayList<>();
                    final Map<String, Integer> counts = new HashMap<>();
                """);
        for (int method = 0; method < METHODS; method++) {
            source.append(expand("int m" + method + "(int n, String text) { #S #S return #I; }\n", DEPTH));
        }
        return source.append('}').toString();
    }

    private String expand(String template, int depth) {
        return HOLE.matcher(template.replace("#V", "v" + variables++))
                .replaceAll(hole -> Matcher.quoteReplacement(fill(hole.group(), depth)));
    }

    /** The first template of each kind leads towards a leaf, which ends the recursion. */
    private String fill(String hole, int depth) {
        List<String> templates = switch (hole) {
            case "#S" -> STATEMENTS;
            case "#I" -> INTS;
            case "#T" -> STRINGS;
            default -> BOOLEANS;
        };
        return expand(templates.get(depth > 0 ? random.nextInt(templates.size()) : 0), depth - 1);
    }
}
