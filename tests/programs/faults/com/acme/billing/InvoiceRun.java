package com.acme.billing;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** Fault: TaxIds.isWellFormed compiles its regular expression on every call. */
public final class InvoiceRun {
    private static final String[] CUSTOMERS = {"DE811907980", "FR40303265045", "NL004495445B01", "unknown"};
    static volatile long billed;

    public static void main(String[] args) throws InterruptedException {
        ExecutorService clerks = Executors.newFixedThreadPool(2);
        Semaphore openBatches = new Semaphore(1);
        System.out.println("running");
        while (true) {
            openBatches.acquire();
            clerks.execute(() -> {
                billBatch();
                openBatches.release();
            });
        }
    }

    private static void billBatch() {
        long cents = 0;
        for (int number = 0; number < 5000; number++) {
            cents += new Invoice(CUSTOMERS[number % CUSTOMERS.length], number).gross();
        }
        billed = cents;
    }
}

final class Invoice {
    private final String taxId;
    private final int number;

    Invoice(String taxId, int number) {
        this.taxId = taxId;
        this.number = number;
    }

    long gross() {
        return TaxIds.isWellFormed(taxId) ? net() : net() * 119 / 100;
    }

    private long net() {
        long cents = 0;
        for (int line = 1; line <= 40; line++) {
            cents += number * 31L % (line + 7);
        }
        return cents;
    }
}

final class TaxIds {
    static boolean isWellFormed(String id) {
        return id.matches("(ATU[0-9]{8}|BE[01][0-9]{9}|DE[0-9]{9}|FR[0-9A-HJ-NP-Z]{2}[0-9]{9}|NL[0-9]{9}B[0-9]{2})");
    }
}
