import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** Fault: reload defines the plug-in in a new class loader, and keeps every old one. */
public final class Workbench {
    private static final List<Class<?>> VERSIONS = new ArrayList<>();
    static volatile byte[] canvas;

    public static void main(String[] args) throws IOException, InterruptedException, URISyntaxException {
        byte[] plugin = Files.readAllBytes(Paths.get(Workbench.class.getResource("Workbench.class").toURI()));
        System.out.println("running");
        while (true) {
            for (int edit = 0; edit < 10; edit++) {
                reload(plugin);
            }
            canvas = new byte[200_000];
            Thread.sleep(10);
        }
    }

    private static void reload(byte[] plugin) {
        VERSIONS.add(new PluginLoader().define(plugin));
    }

    private static final class PluginLoader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }
}
