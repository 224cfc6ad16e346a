import java.text.SimpleDateFormat;
import java.util.Arrays;
import java.util.Date;
import java.util.Locale;
import java.util.Random;

/** Fault: Board.clockFace builds a date formatter on every call. */
public final class Timetable {
    static volatile int shown;

    public static void main(String[] args) {
        Random delays = new Random(1);
        Board board = new Board();
        System.out.println("running");
        while (true) {
            shown = board.redraw(nextDepartures(delays));
        }
    }

    private static long[] nextDepartures(Random delays) {
        long[] departures = new long[20];
        Arrays.setAll(departures, train -> 1_700_000_000_000L + delays.nextInt(3_600_000));
        Arrays.sort(departures);
        return departures;
    }

    private static final class Board {
        int redraw(long[] departures) {
            int letters = 0;
            for (long departure : departures) {
                letters += clockFace(departure).length();
            }
            return letters;
        }

        private String clockFace(long millis) {
            return new SimpleDateFormat("EEE HH:mm", Locale.UK).format(new Date(millis));
        }
    }
}
