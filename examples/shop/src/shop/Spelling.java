package shop;

/** Measures how many single-letter edits separate a word from others. */
final class Spelling {
    private final String word;

    Spelling(String word) {
        this.word = word;
    }

    int distance(String other) {
        int[] edits = new int[word.length() + 1];
        for (int column = 0; column < edits.length; column++) {
            edits[column] = column;
        }
        for (int row = 0; row < other.length(); row++) {
            int diagonal = edits[0]++;
            for (int column = 1; column < edits.length; column++) {
                int replace = diagonal + (word.charAt(column - 1) == other.charAt(row) ? 0 : 1);
                diagonal = edits[column];
                edits[column] = Math.min(replace, Math.min(diagonal, edits[column - 1]) + 1);
            }
        }
        return edits[word.length()];
    }
}
