package chat.presence;

import java.util.ArrayList;
import java.util.List;

/** Fault: Roster.subscribe adds a listener for each visit, and nothing removes it. */
public final class Lobby {
    static volatile char[] greeting;

    public static void main(String[] args) throws InterruptedException {
        System.out.println("running");
        while (true) {
            for (int visitor = 0; visitor < 10; visitor++) {
                visit();
            }
            Thread.sleep(10);
        }
    }

    private static void visit() {
        greeting = new char[8000];
        Roster.subscribe();
    }
}

final class Roster {
    private static final List<Listener> LISTENERS = new ArrayList<>();

    static void subscribe() {
        LISTENERS.add(new Listener(new byte[8000]));
    }

    private static final class Listener {
        final byte[] backlog;

        Listener(byte[] backlog) {
            this.backlog = backlog;
        }
    }
}
