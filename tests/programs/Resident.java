import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;

/** A JVM to attach to. It obeys one command a line, ends each answer with "done", and exits when its input ends. */
public final class Resident {
    private static final ReentrantLock HELD = new ReentrantLock();
    private static Thread registered;
    static byte[] ballast;

    private Resident() {}

    public static void main(String[] args) throws Exception {
        HELD.lock();
        daemon("watchdog", Resident::haltLater);
        daemon("unregistered", Resident::idle);
        registered = daemon("registered", Resident::idle);
        System.out.println("done");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            obey(line.split(" "));
            System.out.println("done");
        }
    }

    private static void obey(String[] words) throws Exception {
        switch (words[0]) {
            case "echo":
                System.out.println(words[1]);
                break;
            case "exit":
                System.exit(Integer.parseInt(words[1]));
                break;
            case "sleep":
                Thread.sleep(Long.parseLong(words[1]));
                break;
            case "descend":
                descend(Integer.parseInt(words[1]));
                break;
            case "work":
                ShortCosts.run();
                break;
            case "mark":
                Mark.emit(words[1]);
                break;
            case "virtual":
                Runnable task = Resident::idleVirtually;
                Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
                break;
            case "grow":
                ballast = new byte[1 << 30];
                // Brings the JVM's published counters up to date.
                System.gc();
                break;
            case "contend":
                Thread waiter = daemon("waiter", HELD::lock);
                while (waiter.getState() != Thread.State.WAITING) {
                    Thread.sleep(1);
                }
                break;
            case "recordings":
                printRecordings();
                break;
            case "register":
                callProfiler("addThread", Thread.class, registered);
                break;
            case "profiler":
                System.out.println(callProfiler("execute", String.class, words[1]));
                break;
            default:
                throw new IllegalArgumentException(words[0]);
        }
    }

    private static final class Mark extends jdk.jfr.Event {
        String text;

        static void emit(String text) {
            Mark mark = new Mark();
            mark.text = text;
            mark.commit();
        }
    }

    private static void printRecordings() {
        if (!FlightRecorder.isInitialized()) {
            return;
        }
        for (Recording each : FlightRecorder.getFlightRecorder().getRecordings()) {
            StringBuilder line = new StringBuilder("name=" + each.getName());
            line.append("\tstate=" + each.getState() + "\tduration=" + each.getDuration());
            line.append("\tmaxSize=" + each.getMaxSize() + "\tdestination=" + each.getDestination());
            each.getSettings().forEach((name, value) -> line.append("\t" + name + "=" + value));
            System.out.println(line);
        }
    }

    /** By reflection, so that the programs compile without async-profiler's jar. */
    private static Object callProfiler(String method, Class<?> type, Object argument) throws Exception {
        Class<?> api = Class.forName("one.profiler.AsyncProfiler");
        return api.getMethod(method, type).invoke(api.getMethod("getInstance").invoke(null), argument);
    }

    private static void descend(int frames) {
        if (frames == 1) {
            Spinner.spin("Resident.descend", 500);
        } else {
            descend(frames - 1);
        }
    }

    private static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static void idle() {
        while (true) {
            LockSupport.parkNanos(50_000_000L);
        }
    }

    private static void idleVirtually() {
        idle();
    }

    /** Turns a test that would hang into one that fails. */
    private static void haltLater() {
        try {
            Thread.sleep(90_000);
        } catch (InterruptedException interrupted) {
            throw new IllegalStateException(interrupted);
        }
        Runtime.getRuntime().halt(99);
    }
}
