package jheft;

import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Finds a benchmark's {@code @Setup} and {@code @TearDown} methods. JMH runs them between a profiler's hooks. */
final class Fixtures {
    private final Set<Class<?>> seen = new HashSet<>();
    private final Set<String> names = new TreeSet<>();

    private Fixtures() {}

    /** Each as {@code pkg.Class.method}. */
    static Set<String> of(BenchmarkParams benchmark) {
        Fixtures fixtures = new Fixtures();
        StringBuilder name = new StringBuilder(benchmark.getBenchmark());
        name.setLength(name.lastIndexOf("."));
        // JMH spells a nested class with dots.
        for (int dot = 0; dot >= 0; dot = name.lastIndexOf(".")) {
            if (dot > 0) {
                name.setCharAt(dot, '$');
            }
            try {
                fixtures.search(Class.forName(name.toString(), false, Thread.currentThread().getContextClassLoader()));
                break;
            } catch (ClassNotFoundException | LinkageError notThisOne) {
                // One that only the fork's JVM can load keeps its fixtures in the profile.
            }
        }
        return fixtures.names;
    }

    private void search(Class<?> type) {
        if (!seen.add(type)) {
            return;
        }
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (method.isAnnotationPresent(Setup.class) || method.isAnnotationPresent(TearDown.class)) {
                    names.add(owner.getName() + "." + method.getName());
                }
                for (Class<?> parameter : method.getParameterTypes()) {
                    if (parameter.isAnnotationPresent(State.class)) {
                        search(parameter);
                    }
                }
            }
        }
    }
}
