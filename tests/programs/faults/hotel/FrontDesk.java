package hotel;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Fault: six clerks share two connections, and wait for one in Database.getConnection. */
public final class FrontDesk {
    public static void main(String[] args) {
        Database database = new Database();
        ExecutorService clerks = Executors.newCachedThreadPool();
        for (int clerk = 0; clerk < 6; clerk++) {
            clerks.submit(() -> checkIn(database));
        }
        System.out.println("running");
    }

    private static Void checkIn(Database database) throws InterruptedException {
        while (true) {
            Object connection = database.getConnection();
            Thread.sleep(40);
            database.idle.add(connection);
        }
    }
}

final class Database {
    final BlockingQueue<Object> idle = new ArrayBlockingQueue<>(2, true);

    Database() {
        idle.add("first");
        idle.add("second");
    }

    Object getConnection() throws InterruptedException {
        return idle.take();
    }
}
