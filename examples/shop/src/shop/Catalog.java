package shop;

import java.util.ArrayList;
import java.util.List;

/** The products, and a search that forgives spelling mistakes. */
final class Catalog {
    private static final String[] MATERIALS = {"bamboo", "ceramic", "copper", "granite", "linen", "walnut"};
    private static final String[] ITEMS = {"bowl", "candlestick", "kettle", "lantern", "teapot", "tray"};
    private static final int MODELS = 100;

    private final List<String> products = new ArrayList<>();
    private final List<String> firstOfEachFamily = new ArrayList<>();
    private final boolean scanEveryProduct;

    Catalog(boolean scanEveryProduct) {
        this.scanEveryProduct = scanEveryProduct;
        for (String material : MATERIALS) {
            for (String item : ITEMS) {
                String family = material + "-" + item;
                for (int model = 1; model <= MODELS; model++) {
                    products.add(family + "-" + model);
                }
                firstOfEachFamily.add(family + "-1");
            }
        }
    }

    List<String> products() {
        return products;
    }

    /** The hot spot: models of one family differ only in their number, yet each is compared. */
    String search(String query) {
        Spelling spelling = new Spelling(query);
        String closest = null;
        int least = Integer.MAX_VALUE;
        for (String product : scanEveryProduct ? products : firstOfEachFamily) {
            int distance = spelling.distance(product);
            if (distance < least) {
                least = distance;
                closest = product;
            }
        }
        return closest;
    }
}
