package media.thumbs;

/** Fault: Tiles.scratch allocates a buffer for every tile, and a large album makes each collection slow. */
public final class Gallery {
    private static final int[][] ALBUM = new int[200_000][];
    static volatile int[] lastTile;

    public static void main(String[] args) {
        System.out.println("running");
        for (int photo = 0; ; photo = (photo + 1) % ALBUM.length) {
            ALBUM[photo] = thumbnail(photo);
        }
    }

    private static int[] thumbnail(int photo) {
        lastTile = Tiles.scratch();
        lastTile[photo % lastTile.length] = photo;
        return new int[] {photo, lastTile[0]};
    }
}

final class Tiles {
    static int[] scratch() {
        return new int[32 * 32];
    }
}
