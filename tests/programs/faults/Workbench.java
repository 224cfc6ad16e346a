import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** Fault: reload loads the plug-in with a new class loader, and keeps every old version. */
public final class Workbench {
    private static final URL[] PLUGIN_PATH = {Workbench.class.getProtectionDomain().getCodeSource().getLocation()};
    private static final List<Class<?>> VERSIONS = new ArrayList<>();

    public static void main(String[] args) throws ClassNotFoundException, InterruptedException, IOException {
        System.out.println("running");
        while (true) {
            for (int edit = 0; edit < 5; edit++) {
                reload();
            }
            Thread.sleep(10);
        }
    }

    private static void reload() throws ClassNotFoundException, IOException {
        try (URLClassLoader loader = new URLClassLoader(PLUGIN_PATH, null)) {
            VERSIONS.add(loader.loadClass("Workbench$Plugin"));
        }
    }

    static final class Plugin {}
}
