package feeds.market;

import java.util.Timer;
import java.util.TimerTask;

/** Fault: Quotes.priceOrZero tells numbers from text by catching an exception, 10,000 times a second. */
public final class Ticker extends TimerTask {
    private static final String[] FIELDS = {"1250", "n/a", "980", "halted"};
    static volatile long turnover;

    private Ticker() {}

    public static void main(String[] args) {
        new Timer("ticker").scheduleAtFixedRate(new Ticker(), 0, 10);
        System.out.println("running");
    }

    @Override
    public void run() {
        for (int quote = 0; quote < 200; quote++) {
            turnover += Quotes.priceOrZero(FIELDS[quote % FIELDS.length]);
        }
    }
}

final class Quotes {
    static int priceOrZero(String field) {
        try {
            return Integer.parseInt(field);
        } catch (NumberFormatException notAPrice) {
            return 0;
        }
    }
}
