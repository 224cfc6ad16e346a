package demo;

import java.util.concurrent.locks.LockSupport;
import jheft.ThreadFilter;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Sleeping threads, of which {@code event=wall;filter=true} shows the worker and the two that are registered. */
@State(Scope.Benchmark)
public class Sleepers {
    @Setup
    public void start() {
        sleeper("unregistered").start();

        Thread registered = sleeper("registered");
        registered.start();
        ThreadFilter.add(registered);

        Thread early = sleeper("registered-before-its-start");
        ThreadFilter.add(early);
        early.start();

        Thread removed = sleeper("removed");
        ThreadFilter.add(removed);
        ThreadFilter.remove(removed);
        removed.start();
    }

    @Benchmark
    public void nap() throws InterruptedException {
        Thread.sleep(5);
    }

    private static Thread sleeper(String name) {
        Thread thread = new Thread(Sleepers::sleepForEver, name);
        thread.setDaemon(true);
        return thread;
    }

    private static void sleepForEver() {
        while (true) {
            LockSupport.park();
        }
    }
}
