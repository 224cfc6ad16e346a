package com.harbor.dock;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Fault: pilots wait in BerthPlan.berthOf, while BerthPlan.rebuild holds the monitor for long. */
public final class Harbor {
    private static final int PILOTS = 5;

    public static void main(String[] args) throws InterruptedException {
        BerthPlan plan = new BerthPlan();
        ExecutorService pilots = Executors.newFixedThreadPool(PILOTS);
        for (int pilot = 0; pilot < PILOTS; pilot++) {
            pilots.submit((Callable<Void>) () -> guideShips(plan));
        }
        System.out.println("running");
        while (true) {
            plan.rebuild();
            Thread.sleep(10);
        }
    }

    private static Void guideShips(BerthPlan plan) throws InterruptedException {
        for (int ship = 0; ; ship++) {
            Thread.sleep(2 + plan.berthOf(ship));
        }
    }
}

final class BerthPlan {
    private int shift;

    synchronized int berthOf(int ship) {
        return (ship + shift) % 4;
    }

    synchronized void rebuild() throws InterruptedException {
        Thread.sleep(300);
        shift++;
    }
}
