package jheft;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs another program to its end. */
final class Command {
    private static final int PATIENCE_MINUTES = 10;

    /** The program started, but failed. The message is what it said. */
    static final class Failure extends IOException {
        private static final long serialVersionUID = 1;

        Failure(String message) {
            super(message);
        }
    }

    private Command() {}

    /** Gives the program's standard output. */
    static String run(String program, List<String> arguments) throws IOException {
        Path stdout = Files.createTempFile("jheft", ".out");
        Path stderr = Files.createTempFile("jheft", ".err");
        try {
            ProcessBuilder builder = new ProcessBuilder(program);
            builder.command().addAll(arguments);
            Process process = builder.redirectOutput(stdout.toFile()).redirectError(stderr.toFile()).start();
            if (!process.waitFor(PATIENCE_MINUTES, TimeUnit.MINUTES)) {
                process.destroyForcibly().waitFor();
                throw new Failure(program + " did not end in " + PATIENCE_MINUTES + " minutes");
            }
            if (process.exitValue() != 0) {
                String said = read(stderr).trim();
                throw new Failure(said.isEmpty() ? program + " ended with status " + process.exitValue() : said);
            }
            return read(stdout);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(program + " was interrupted");
        } finally {
            Files.delete(stdout);
            Files.delete(stderr);
        }
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), UTF_8);
    }
}
