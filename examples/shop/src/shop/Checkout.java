package shop;

import java.io.IOException;

/** Takes payment and numbers the orders. */
final class Checkout {
    private static final int CENTS_PER_ITEM = 1250;

    private final Ledger ledger = new Ledger();
    private final PaymentClient payments;
    private final boolean payUnderLock;

    Checkout(PaymentClient payments, boolean payUnderLock) {
        this.payments = payments;
        this.payUnderLock = payUnderLock;
    }

    String placeOrder(String quantity) throws IOException {
        int cents = Integer.parseInt(quantity) * CENTS_PER_ITEM;
        if (!payUnderLock) {
            return ledger.enter(payments.charge(cents));
        }
        // The contended lock: every other order waits while this one talks to the bank.
        synchronized (ledger) {
            return ledger.enter(payments.charge(cents));
        }
    }

    private static final class Ledger {
        private long orders;
        private long takings;

        synchronized String enter(int cents) {
            takings += cents;
            return "Order " + ++orders + ", takings " + takings;
        }
    }
}
