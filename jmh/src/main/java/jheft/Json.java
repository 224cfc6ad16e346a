package jheft;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A value in jheft's output. Java has no reader, and a library here could clash with the one being benchmarked. */
final class Json {
    /** Commas and colons fall between the tokens. */
    private static final Pattern TOKEN = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\[\\]{}]|[-+.\\w]+");

    final List<Json> items = new ArrayList<>();
    private final Map<String, Json> members = new HashMap<>();
    private final String token;

    private Json(Matcher tokens) {
        token = tokens.group();
        if (token.equals("[")) {
            while (!next(tokens).group().equals("]")) {
                items.add(new Json(tokens));
            }
        } else if (token.equals("{")) {
            while (!next(tokens).group().equals("}")) {
                members.put(new Json(tokens).text(), new Json(next(tokens)));
            }
        }
    }

    static Json parse(String text) {
        return new Json(next(TOKEN.matcher(text)));
    }

    private static Matcher next(Matcher tokens) {
        if (!tokens.find()) {
            throw new IllegalArgumentException("jheft's answer is not JSON");
        }
        return tokens;
    }

    Json get(String name) {
        if (!members.containsKey(name)) {
            throw new IllegalArgumentException("jheft's answer has no " + name);
        }
        return members.get(name);
    }

    /** Control characters stay escaped, since the text is for a terminal. */
    String text() {
        return token.substring(1, token.length() - 1).replaceAll("\\\\([\"\\\\])", "$1");
    }

    double number() {
        return Double.parseDouble(token);
    }
}
