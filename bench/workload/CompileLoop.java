import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles a generated source on each thread, the given number of times. A compiler recurses on its
 * input, so the recording gets deep stacks, and a great many different ones. The work is fixed rather
 * than the time, so that the recording's size depends little on the machine.
 */
public final class CompileLoop {
    private static final int THREADS = 4;

    private CompileLoop() {}

    public static void main(String[] args) throws Exception {
        int rounds = Integer.parseInt(args[0]);
        List<Callable<Void>> workers = new ArrayList<>();
        for (int seed = 0; seed < THREADS; seed++) {
            String text = new SourceGenerator(seed).generateClass();
            workers.add(() -> compile(rounds, text));
        }
        try (var pool = Executors.newFixedThreadPool(THREADS)) {
            for (var worker : pool.invokeAll(workers)) {
                worker.get();
            }
        }
    }

    private static Void compile(int rounds, String text) throws Exception {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        var source = SimpleJavaFileObject.forSource(URI.create("memory:/Generated.java"), text);
        try (var files = new DiscardingFileManager(javac.getStandardFileManager(null, null, null))) {
            for (int round = 0; round < rounds; round++) {
                var task = javac.getTask(null, files, null, List.of("-proc:none"), null, List.of(source));
                if (!task.call()) {
                    throw new IllegalStateException("generated source does not compile:\n" + text);
                }
            }
        }
        return null;
    }

    /** Drops the class files, so that the disk plays no part. */
    private static final class DiscardingFileManager extends ForwardingJavaFileManager<JavaFileManager> {
        DiscardingFileManager(JavaFileManager files) {
            super(files);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(
                Location location, String className, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:/" + className + kind.extension), kind) {
                @Override
                public OutputStream openOutputStream() {
                    return OutputStream.nullOutputStream();
                }
            };
        }
    }
}
