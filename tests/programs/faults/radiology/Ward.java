package radiology;

/** Fault: Detector.expose allocates an array of several G1 regions for each image. */
public final class Ward {
    static volatile byte[] onScreen;

    public static void main(String[] args) throws InterruptedException {
        Detector detector = new Detector();
        System.out.println("running");
        for (int patient = 0; ; patient++) {
            onScreen = examine(detector, patient);
            Thread.sleep(15);
        }
    }

    private static byte[] examine(Detector detector, int patient) {
        byte[] image = detector.expose();
        image[0] = (byte) patient;
        return image;
    }
}

final class Detector {
    byte[] expose() {
        return new byte[3000 * 3000];
    }
}
