import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Lays this JVM's threads out as the tools do that build their dumps from ThreadInfo. */
final class DumpLayouts {
    private DumpLayouts() {}

    static String of(String layout) {
        ThreadInfo[] threads = ManagementFactory.getThreadMXBean().dumpAllThreads(true, true);
        switch (layout) {
            case "ThreadInfo":
                return join(threads, "", ThreadInfo::toString);
            case "VisualVM":
                return "2026-03-01 12:00:00\nFull thread dump OpenJDK 64-Bit Server VM (mixed mode):\n\n"
                        + join(threads, "", DumpLayouts::visualVm);
            case "actuator":
                return "{\"threads\":[" + join(threads, ",", DumpLayouts::actuator) + "]}";
            default:
                throw new IllegalArgumentException(layout);
        }
    }

    /** Also the layout of Spring Boot's actuator as text. */
    private static String visualVm(ThreadInfo thread) {
        StringBuilder text = new StringBuilder(String.format(
                "\"%s\" - Thread t@%d\n   java.lang.Thread.State: %s\n",
                thread.getThreadName(), thread.getThreadId(), thread.getThreadState()));
        StackTraceElement[] stack = thread.getStackTrace();
        for (int depth = 0; depth < stack.length; depth++) {
            text.append("\tat ").append(stack[depth]).append('\n');
            if (depth == 0 && thread.getLockInfo() != null) {
                text.append(awaited(thread, stack[0]));
            }
            for (MonitorInfo monitor : thread.getLockedMonitors()) {
                if (monitor.getLockedStackDepth() == depth) {
                    text.append("\t- locked ").append(described(monitor)).append('\n');
                }
            }
        }
        String held = join(thread.getLockedSynchronizers(), "", it -> "\t- Locked " + described(it) + "\n");
        return text + "\n   Locked ownable synchronizers:\n" + (held.isEmpty() ? "\t- None\n" : held) + "\n";
    }

    private static String awaited(ThreadInfo thread, StackTraceElement leaf) {
        String lock = described(thread.getLockInfo());
        if (leaf.getClassName().equals("java.lang.Object")) {
            return "\t- waiting on " + lock + "\n";
        }
        if (thread.getLockOwnerName() == null) {
            return "\t- parking to wait for " + lock + "\n";
        }
        return String.format(
                "\t- waiting to lock %s owned by \"%s\" t@%d\n", lock, thread.getLockOwnerName(), thread.getLockOwnerId());
    }

    private static String described(LockInfo lock) {
        return String.format("<%x> (a %s)", lock.getIdentityHashCode(), lock.getClassName());
    }

    private static String actuator(ThreadInfo thread) {
        return String.format(
                "{\"threadName\":%s,\"threadId\":%d,\"blockedCount\":%d,\"lockName\":%s,\"lockOwnerId\":%d,"
                        + "\"lockOwnerName\":%s,\"threadState\":\"%s\",\"stackTrace\":[%s],"
                        + "\"lockedMonitors\":[%s],\"lockedSynchronizers\":[%s]}",
                quoted(thread.getThreadName()),
                thread.getThreadId(),
                thread.getBlockedCount(),
                quoted(thread.getLockName()),
                thread.getLockOwnerId(),
                quoted(thread.getLockOwnerName()),
                thread.getThreadState(),
                join(thread.getStackTrace(), ",", DumpLayouts::frame),
                join(thread.getLockedMonitors(), ",",
                        it -> "{" + fields(it) + ",\"lockedStackDepth\":" + it.getLockedStackDepth() + "}"),
                join(thread.getLockedSynchronizers(), ",", it -> "{" + fields(it) + "}"));
    }

    private static String frame(StackTraceElement frame) {
        return String.format(
                "{\"methodName\":%s,\"fileName\":%s,\"lineNumber\":%d,\"className\":%s}",
                quoted(frame.getMethodName()), quoted(frame.getFileName()), frame.getLineNumber(), quoted(frame.getClassName()));
    }

    private static String fields(LockInfo lock) {
        return "\"className\":" + quoted(lock.getClassName()) + ",\"identityHashCode\":" + lock.getIdentityHashCode();
    }

    private static String quoted(String text) {
        if (text == null) {
            return "null";
        }
        return text.chars()
                .mapToObj(c -> c < ' ' || c == '"' ? String.format("\\u%04x", c) : String.valueOf((char) c))
                .collect(Collectors.joining("", "\"", "\""));
    }

    private static <T> String join(T[] items, String separator, Function<T, String> layout) {
        return Arrays.stream(items).map(layout).collect(Collectors.joining(separator));
    }
}
