package uk.co.orchard.search.index;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Fault: Postings.invert grows a large map from nothing, for every document. */
public final class Indexer {
    /** One more than fits a table of 32,768, so that the last word causes the largest resize. */
    private static final int WORDS = 24_577;

    static volatile int indexed;

    public static void main(String[] args) {
        String[] words = IntStream.range(0, WORDS).mapToObj(word -> "w" + word).toArray(String[]::new);
        System.out.println("running");
        while (true) {
            indexed = CompletableFuture.completedFuture(words)
                    .thenApply(Postings::invert)
                    .thenApply(Map::size)
                    .join();
        }
    }
}

final class Postings {
    static Map<String, String[]> invert(String[] document) {
        Map<String, String[]> postings = new HashMap<>();
        for (String word : document) {
            postings.put(word, document);
        }
        return postings;
    }
}
