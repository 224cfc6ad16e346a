import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Name;

/**
 * Spreads the secrets that it is given, as careless programs do: into thread names, exception messages and its own
 * events, over two chunks. With the property "dump", it also writes its heap there.
 */
public final class Leaks {
    static final String LITERAL = "Zq9-literal-in-the-code";
    static volatile Object sink;

    @Name("test.Login")
    @Category("Shop Front")
    private static final class Login extends Event {
        String user;
        String password;
        String note;
    }

    @Name("test.Diary")
    private static final class Diary extends Event {
        String entry = "a diary entry long enough for the string pool";
    }

    private Leaks() {}

    public static void main(String[] args) throws Exception {
        Recorder.start();
        String property = System.getProperty("db.password");
        CountDownLatch named = new CountDownLatch(1);
        Thread connection = new Thread(() -> connect(property, named), "db " + property);
        connection.setDaemon(true);
        connection.start();
        named.await();
        for (int round = 0; round < 2; round++) {
            Recorder.rotateChunks();
            sink = new Error("refused " + System.getenv("SHOP_TOKEN"));
            sink = new Error("no route to https://me:Zq9-in-a-url@example.org/");
            // A text goes into the pool when it is written a second time.
            for (int i = 0; i < 3; i++) {
                login("Zq9-in-a-field-of-an-event", "caf\u00e9 \u4e16\u754c " + property);
                new Diary().commit();
            }
            work();
        }
        if (System.getProperty("dump") != null) {
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpHeap(System.getProperty("dump"), true);
        }
        Recorder.finish();
    }

    private static void connect(String password, CountDownLatch named) {
        login(password, "first");
        work();
        named.countDown();
        try {
            Thread.sleep(60_000);
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private static void login(String password, String note) {
        Login login = new Login();
        login.user = "ada";
        login.password = password;
        login.note = note;
        login.commit();
    }

    private static void work() {
        for (int i = 0; i < 200_000; i++) {
            sink = new byte[1000];
        }
    }
}
