import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Frequency;
import jdk.jfr.Label;
import jdk.jfr.MemoryAddress;
import jdk.jfr.Name;
import jdk.jfr.Percentage;
import jdk.jfr.Timespan;
import jdk.jfr.Timestamp;
import jdk.jfr.Unsigned;

/** Emits events with a field of every type and unit, at the edges of their ranges, and texts that need escaping. */
public final class FieldTypes {
    private static final String[] TEXTS = {
        null, "", "plain", "comma, \"quote\" and \\ /", "two\nlines\r\n\ttabbed", "<a href='x'>&amp;]]>",
        "caf\u00e9 \u4e16\u754c \ud83d\ude00", "=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1+1", "\r=1+1",
    };

    @Name("test.Primitives")
    @Label("Every Primitive")
    @Description("A \"quoted\" description")
    @Category({"Tests", "Numbers"})
    private static final class Primitives extends Event {
        boolean flag;
        char letter;
        byte tiny;
        short small;
        int medium;
        long large;
        float single;
        double precise;
        @Unsigned byte unsignedTiny;
        @Unsigned short unsignedSmall;
        @Unsigned int unsignedMedium;
        @Unsigned long unsignedLarge;
        Class<?> type;
        Thread thread;
    }

    @Name("test.Units")
    @Category({"Tests", "Numbers"})
    private static final class Units extends Event {
        @DataAmount long bytes;
        @DataAmount(DataAmount.BITS) long bits;
        @DataAmount @Frequency long bytesPerSecond;
        @Frequency long hertz;
        @MemoryAddress long address;
        @Percentage double share;
        @Timespan(Timespan.NANOSECONDS) long nanos;
        @Timespan(Timespan.MICROSECONDS) long micros;
        @Timespan(Timespan.MILLISECONDS) long millis;
        @Timespan(Timespan.SECONDS) long seconds;
        @Timestamp long moment;
    }

    @Name("test.Text")
    @Category("Tests")
    private static final class Text extends Event {
        String text;
    }

    /** Apart from the others, because XML cannot hold these characters. */
    @Name("test.Control")
    private static final class Control extends Event {
        String text = "nul \0 escape \u001b[31m delete \u007f separator \u2028";
    }

    private FieldTypes() {}

    public static void main(String[] args) throws Exception {
        Recorder.start();
        primitives(0, 0, 'a', null);
        primitives(-1, -1.5e-7, '"', int[][].class);
        primitives(Long.MAX_VALUE, 1e21, '\u4e16', String.class);
        primitives(Long.MIN_VALUE, Double.NaN, '<', Text.class);
        primitives(0x8000_8080L, Double.NEGATIVE_INFINITY, '\\', String[].class);
        for (long amount : new long[] {0, 1, -1, 999, 1023, 1024, 90_061, 1_234_567_890}) {
            units(amount);
        }
        for (String text : TEXTS) {
            Text event = new Text();
            event.text = text;
            event.commit();
        }
        new Control().commit();
        Recorder.finish();
    }

    private static void primitives(long whole, double real, char letter, Class<?> type) {
        Primitives event = new Primitives();
        event.flag = whole < 0;
        event.letter = letter;
        event.tiny = event.unsignedTiny = (byte) whole;
        event.small = event.unsignedSmall = (short) whole;
        event.medium = event.unsignedMedium = (int) whole;
        event.large = event.unsignedLarge = whole;
        event.single = (float) real;
        event.precise = real;
        event.type = type;
        event.thread = type == null ? null : Thread.currentThread();
        event.commit();
    }

    private static void units(long amount) {
        Units event = new Units();
        event.bytes = event.bits = event.bytesPerSecond = event.hertz = event.address = amount;
        event.nanos = event.micros = event.millis = event.seconds = event.moment = amount;
        event.share = amount / 1000.0;
        event.commit();
    }
}
