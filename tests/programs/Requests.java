import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Name;

/**
 * Serves 100 requests with one query each. Two are slow: they scan a table, collect garbage and sleep,
 * while another thread queries too. More queries and a collection lie outside every request.
 */
public final class Requests {
    @Name("test.Request")
    private static final class Request extends Event {
        long requestId;
        String path;
    }

    @Name("test.Query")
    private static final class Query extends Event {
        long requestId;
        @DataAmount long size;
    }

    private Requests() {}

    public static void main(String[] args) throws Exception {
        Recorder.start();
        housekeeping();
        new Request().begin(); // Loads the class before any request is timed.
        System.gc();
        for (long id = 1; id <= 100; id++) {
            serve(id);
            if (id == 50) {
                Recorder.rotateChunks();
            }
        }
        housekeeping();
        Recorder.finish();
    }

    private static void serve(long id) throws InterruptedException {
        Request request = new Request();
        request.requestId = id;
        request.begin();
        if (id % 40 == 0) {
            request.path = "/report";
            scanTable(id);
            Thread bystander = new Thread(Requests::housekeeping, "bystander");
            bystander.start();
            bystander.join();
            System.gc();
            if (id == 80) {
                Recorder.rotateChunks();
            }
            Thread.sleep(id == 80 ? 700 : 300);
        } else {
            request.path = "/item";
            lookUp(id);
        }
        request.commit();
    }

    private static void scanTable(long id) {
        query("Requests.scanTable", id, id << 20);
    }

    private static void lookUp(long id) {
        query("Requests.lookUp", id, 1024);
    }

    private static void housekeeping() {
        query("Requests.housekeeping", 0, 7);
    }

    private static void query(String site, long id, long size) {
        Query query = new Query();
        query.requestId = id;
        query.size = size;
        query.commit();
        Truth.add("size", site, size);
    }
}
