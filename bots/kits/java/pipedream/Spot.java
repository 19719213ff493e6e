/** A cell, which may be off the grid, and the side by which the ooze enters it. */
final class Spot {
    enum Side { UP, DOWN, LEFT, RIGHT }

    /** Each pipe's tile, and the two sides that it joins. */
    private static final String PIPE_TILES = "++|-qecz";
    private static final Side[][] PIPES = {
        {Side.UP, Side.DOWN}, {Side.LEFT, Side.RIGHT}, // +
        {Side.UP, Side.DOWN}, // |
        {Side.LEFT, Side.RIGHT}, // -
        {Side.LEFT, Side.UP}, // q
        {Side.UP, Side.RIGHT}, // e
        {Side.RIGHT, Side.DOWN}, // c
        {Side.DOWN, Side.LEFT}, // z
    };

    final int x;
    final int y;
    final Side side;

    Spot(int x, int y, Side side) {
        this.x = x;
        this.y = y;
        this.side = side;
    }

    /** Where this tile, at this spot, sends the ooze; null if it is closed on that side. */
    Spot through(char tile) {
        for (int n = 0; n < PIPES.length; n++) {
            Side one = PIPES[n][0];
            Side other = PIPES[n][1];
            if (PIPE_TILES.charAt(n) == tile && (side == one || side == other)) {
                return leave(side == one ? other : one);
            }
        }
        return null;
    }

    private Spot leave(Side exit) {
        switch (exit) {
            case UP:
                return new Spot(x, y - 1, Side.DOWN);
            case DOWN:
                return new Spot(x, y + 1, Side.UP);
            case LEFT:
                return new Spot(x - 1, y, Side.RIGHT);
            default:
                return new Spot(x + 1, y, Side.LEFT);
        }
    }

    @Override
    public boolean equals(Object other) {
        if (!(other instanceof Spot)) {
            return false;
        }
        Spot spot = (Spot) other;
        return spot.x == x && spot.y == y && spot.side == side;
    }

    @Override
    public int hashCode() {
        return (y * 16 + x) * 4 + side.ordinal();
    }
}
