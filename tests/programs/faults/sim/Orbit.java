package sim;

import java.util.Random;

/** Fault: Gravity.pull compares every pair of bodies, and calls no library. The program rests after each frame. */
public final class Orbit {
    private static final int BODIES = 2000;
    private static final int REST_MILLIS = Integer.getInteger("rest", 4);

    private final double[] positions = new Random(1).doubles(BODIES).toArray();
    private final double[] speeds = new double[BODIES];

    private Orbit() {}

    public static void main(String[] args) throws InterruptedException {
        Orbit orbit = new Orbit();
        System.out.println("running");
        while (true) {
            orbit.frame();
            Thread.sleep(REST_MILLIS);
        }
    }

    private void frame() {
        for (int body = 0; body < BODIES; body++) {
            speeds[body] += Gravity.pull(positions, positions[body]);
        }
        drift();
    }

    private void drift() {
        for (int body = 0; body < BODIES; body++) {
            positions[body] += speeds[body] * 1e-9;
        }
    }
}

final class Gravity {
    static double pull(double[] positions, double here) {
        double force = 0;
        for (double there : positions) {
            double gap = there - here;
            force += gap / (gap * gap + 0.01) / (1 + gap * gap);
        }
        return force;
    }
}
