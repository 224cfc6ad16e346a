package jheft;

import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import one.profiler.AsyncProfiler;

/**
 * Chooses the threads that {@code event=wall;filter=true} samples. JMH's workers are in from the start.
 *
 * <p>Call it at any time and from any thread: before the profiler or the thread has started, too. A choice holds
 * until it is changed. Without that option, or without the profiler, the calls have no effect.
 */
public final class ThreadFilter {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long WORKER_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Whether each thread is sampled. A removed worker stays in here, so that it is not added again. */
    private static final Map<Thread, Boolean> CHOICES = new WeakHashMap<>();

    private static AsyncProfiler profiler;
    private static int workers;
    private static long workerDeadline;
    private static boolean isWatching;

    private ThreadFilter() {}

    /** Samples a platform thread from now on. */
    public static synchronized void add(Thread thread) {
        CHOICES.put(thread, true);
        if (profiler != null && !tell(thread)) {
            watch();
        }
    }

    /** Stops sampling a thread. */
    public static synchronized void remove(Thread thread) {
        CHOICES.put(thread, false);
        if (profiler != null) {
            profiler.removeThread(thread);
        }
    }

    /** Passes every choice on to a profiler that has just started, and later ones as they are made. */
    static synchronized void connect(AsyncProfiler started, int workerCount) {
        if (profiler == null) {
            workerDeadline = System.nanoTime() + WORKER_PATIENCE_NANOS;
        }
        profiler = started;
        workers = workerCount;
        if (!tellAll()) {
            watch();
        }
    }

    static synchronized void disconnect() {
        profiler = null;
    }

    /** False if the thread has yet to start: async-profiler ignores it until then. */
    private static boolean tell(Thread thread) {
        boolean hasStarted = thread.getState() != Thread.State.NEW;
        profiler.addThread(thread);
        return hasStarted;
    }

    /** False while a chosen thread or a worker has yet to start. JMH starts its workers after the profilers. */
    private static boolean tellAll() {
        Thread[] threads = new Thread[2 * Thread.activeCount()];
        int found = 0;
        for (int index = Thread.enumerate(threads) - 1; index >= 0; index--) {
            if (threads[index].getName().contains("-jmh-worker-")) {
                CHOICES.putIfAbsent(threads[index], true);
                found++;
            }
        }
        boolean isComplete = found >= workers || System.nanoTime() - workerDeadline > 0;
        for (Map.Entry<Thread, Boolean> choice : CHOICES.entrySet()) {
            isComplete &= !choice.getValue() || tell(choice.getKey());
        }
        return isComplete;
    }

    private static void watch() {
        if (!isWatching) {
            isWatching = true;
            Thread watcher = new Thread(ThreadFilter::awaitStarts, "jheft-thread-filter");
            watcher.setDaemon(true);
            watcher.start();
        }
    }

    private static void awaitStarts() {
        do {
            LockSupport.parkNanos(POLL_NANOS);
        } while (keepsWatching());
    }

    private static synchronized boolean keepsWatching() {
        isWatching = profiler != null && !tellAll();
        return isWatching;
    }
}
