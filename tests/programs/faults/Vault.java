import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** Spreads the secret in VAULT_SECRET over a growing heap and many exceptions, so that findings come close to it. */
public final class Vault {
    private static final List<String> ISSUED = new ArrayList<>();

    public static void main(String[] args) throws InterruptedException {
        String secret = System.getenv("VAULT_SECRET");
        System.out.println("running");
        while (true) {
            for (int attempt = 0; attempt < 100; attempt++) {
                ISSUED.add(secret + ISSUED.size());
                signIn(URI.create("https://admin:" + secret + "@localhost/"));
            }
            Thread.sleep(10);
        }
    }

    private static boolean signIn(URI server) {
        try {
            if (ISSUED.size() % 10 == 0) {
                throw new AssertionError(server);
            }
            throw new IOException("Refused: " + server);
        } catch (IOException | AssertionError refused) {
            return false;
        }
    }
}
