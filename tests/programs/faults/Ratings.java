/** Fault: stars expects a missing review to throw. With full stack traces, each throw leaves the compiled code. */
public final class Ratings {
    private static final String[] REVIEWS = new String[Integer.getInteger("reviews", 5000)];

    public static void main(String[] args) {
        java.util.Arrays.fill(REVIEWS, 1, REVIEWS.length, "***");
        System.out.println("running");
        for (long total = 0; total >= 0; ) {
            for (String review : REVIEWS) {
                total += stars(review) + Long.numberOfTrailingZeros(total);
            }
        }
    }

    private static int stars(String review) {
        try {
            return review.length();
        } catch (NullPointerException missing) {
            return 0;
        }
    }
}
