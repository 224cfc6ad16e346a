package org.tide.stats;

import java.util.Arrays;

/** Fault: Gauge.accumulate keeps its running sums in boxes. */
public final class Station extends Thread {
    static volatile long highest;
    private final int[] levels = new int[50_000];

    private Station() {
        super("station-north");
        Arrays.setAll(levels, minute -> (int) (3000 + 2000 * Math.sin(minute / 118.0)));
    }

    public static void main(String[] args) {
        new Station().start();
        System.out.println("running");
    }

    @Override
    public void run() {
        while (true) {
            publish(new Gauge().accumulate(levels));
        }
    }

    private static void publish(Long[] sumsByHour) {
        highest = Arrays.stream(sumsByHour).max(Long::compare).get();
    }
}

final class Gauge {
    private final Long[] sumsByHour = new Long[24];

    Long[] accumulate(int[] levels) {
        Arrays.fill(sumsByHour, 0L);
        for (int minute = 0; minute < levels.length; minute++) {
            sumsByHour[minute % 24] += levels[minute];
        }
        return sumsByHour;
    }
}
