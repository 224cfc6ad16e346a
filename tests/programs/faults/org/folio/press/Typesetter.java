package org.folio.press;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Fault: setChapter waits for a page that is queued behind it, in its own pool. */
public final class Typesetter {
    private final ExecutorService compositors = Executors.newFixedThreadPool(3);

    private Typesetter() {}

    public static void main(String[] args) {
        Typesetter typesetter = new Typesetter();
        for (int chapter = 0; chapter < 12; chapter++) {
            typesetter.compositors.submit(typesetter::setChapter);
        }
        System.out.println("running");
    }

    private int setChapter() throws InterruptedException, ExecutionException {
        Thread.sleep(200);
        Future<Integer> lines = compositors.submit(this::setPage);
        return lines.get();
    }

    private int setPage() {
        return 40;
    }
}
