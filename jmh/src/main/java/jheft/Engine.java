package jheft;

import java.io.IOException;
import java.nio.file.Path;

/** One recording, made of the stretches between each {@link #resume} and {@link #pause}. */
interface Engine {
    void resume() throws IOException;

    void pause() throws IOException;

    /** Writes the paused recording. */
    void save(Path file) throws IOException;

    void close() throws IOException;
}
