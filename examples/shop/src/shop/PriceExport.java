package shop;

import java.util.List;

/** Writes the price list as CSV. Rare, but its one buffer outweighs all the small objects of the searches. */
final class PriceExport {
    private static final int BUFFER_CHARS = 16 << 20;

    private PriceExport() {}

    static String render(List<String> products) {
        StringBuilder csv = new StringBuilder(BUFFER_CHARS);
        for (String product : products) {
            csv.append(product).append(",12.50\n");
        }
        return csv.toString();
    }
}
