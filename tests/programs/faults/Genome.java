import java.util.Random;

/** Fault: splice builds a long string with += in a loop. */
public final class Genome {
    private static final String[] CODONS = {"ATG", "GCC", "TTA", "CGA", "AAC", "TGG"};
    static volatile double richness;

    public static void main(String[] args) {
        Random mutations = new Random(1);
        System.out.println("running");
        while (true) {
            richness = sequence(mutations);
        }
    }

    private static double sequence(Random mutations) {
        String strand = splice(mutations.ints(2000, 0, CODONS.length).toArray());
        return strand.chars().filter(base -> base == 'G' || base == 'C').count() / (double) strand.length();
    }

    private static String splice(int[] reads) {
        String strand = "";
        for (int read : reads) {
            strand += CODONS[read];
        }
        return strand;
    }
}
