/** A Pipe Dream bot. Change chooseMove. Side, Spot, Turn and Move are in Game.java. */
final class Bot implements Game {
    /** Each pipe's tile, and the two sides that it joins. */
    static final String TILES = "++|-qecz";
    static final Side[][] PIPES = {
        {Side.UP, Side.DOWN}, {Side.LEFT, Side.RIGHT}, // +
        {Side.UP, Side.DOWN}, // |
        {Side.LEFT, Side.RIGHT}, // -
        {Side.LEFT, Side.UP}, // q
        {Side.UP, Side.RIGHT}, // e
        {Side.RIGHT, Side.DOWN}, // c
        {Side.DOWN, Side.LEFT}, // z
    };

    /** Extends the pipe if the tile leaves it room to grow, and else dumps the tile. */
    Move chooseMove(Turn turn) {
        Spot end = pipeEnd(turn.board, turn.ooze);
        if (at(turn.board, end) == ' ') {
            Spot after = flow(turn.queue[0], end);
            boolean lastChance = end == turn.ooze && turn.oozeIn == 1;
            if (after != null && (lastChance || at(turn.board, pipeEnd(turn.board, after)) == ' ')) {
                return Move.place(end.x, end.y);
            }
        }
        return dump(turn.board, end);
    }

    /** Puts the tile on the empty cell that is farthest from the end of the pipe. */
    static Move dump(char[][] board, Spot end) {
        Move best = Move.waitATurn();
        int farthest = 0;
        for (int y = 0; y < SIDE; y++) {
            for (int x = 0; x < SIDE; x++) {
                int distance = Math.abs(x - end.x) + Math.abs(y - end.y);
                if (board[y][x] == ' ' && distance > farthest) {
                    best = Move.place(x, y);
                    farthest = distance;
                }
            }
        }
        return best;
    }

    /** Where ooze that starts at this spot would spill. */
    static Spot pipeEnd(char[][] board, Spot spot) {
        Spot after = flow(at(board, spot), spot);
        return after == null ? spot : pipeEnd(board, after);
    }

    /** Where this tile, at this spot, sends the ooze; null if it is closed on that side. */
    static Spot flow(char tile, Spot spot) {
        for (int n = 0; n < PIPES.length; n++) {
            Side one = PIPES[n][0];
            Side other = PIPES[n][1];
            if (TILES.charAt(n) == tile && (spot.side == one || spot.side == other)) {
                return leave(spot, spot.side == one ? other : one);
            }
        }
        return null;
    }

    static Spot leave(Spot spot, Side side) {
        switch (side) {
            case UP:
                return new Spot(spot.x, spot.y - 1, Side.DOWN);
            case DOWN:
                return new Spot(spot.x, spot.y + 1, Side.UP);
            case LEFT:
                return new Spot(spot.x - 1, spot.y, Side.RIGHT);
            default:
                return new Spot(spot.x + 1, spot.y, Side.LEFT);
        }
    }

    /** What a cell holds, with # for one off the grid. */
    static char at(char[][] board, Spot spot) {
        boolean onGrid = spot.x >= 0 && spot.x < SIDE && spot.y >= 0 && spot.y < SIDE;
        return onGrid ? board[spot.y][spot.x] : '#';
    }
}
