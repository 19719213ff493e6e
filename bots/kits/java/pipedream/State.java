import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The rules of Pipe Dream. `after` and `imagine` leave a State as it is, and return a new one. */
final class State implements Cloneable {
    static final int SIDE = 7;
    static final String TILES = "+|-qecz";
    static final char EMPTY = ' ', SOURCE = '\'', OFF_GRID = '#';

    private static final String DRY = String.join("", Collections.nCopies(SIDE * SIDE, "0"));
    private static final String BARE = put(DRY.replace('0', EMPTY), 3, 3, SOURCE);

    final Rules rules;
    /** The tiles to come, the current one first; a turn shows five. */
    String queue;
    /** Row after row of a tile, EMPTY or SOURCE. Read it with `at`. */
    String board = BARE;
    /** Row after row of digits. Read it with `passes`. */
    String flooded = DRY;
    /** Where the ooze goes next. */
    Spot ooze = new Spot(3, 2, Spot.Side.DOWN);
    /** The actions left before it does. */
    int oozeIn;
    int time;
    int score;
    /** Null until the game is over. */
    String endReason;

    private State(Rules rules, String queue) {
        this.rules = rules;
        this.queue = queue;
        oozeIn = rules.firstFlow;
    }

    /** A new game, to play without the referee. */
    static State start(Rules rules, String queue) {
        return new State(rules, queue);
    }

    boolean isOver() {
        return endReason != null;
    }

    /** What a cell holds, or OFF_GRID. */
    char at(int x, int y) {
        return x >= 0 && x < SIDE && y >= 0 && y < SIDE ? board.charAt(y * SIDE + x) : OFF_GRID;
    }

    /** How often ooze has entered a cell of the grid. */
    int passes(int x, int y) {
        return flooded.charAt(y * SIDE + x) - '0';
    }

    /** Where ooze that starts at this spot would spill; on a closed loop, the spot itself. */
    Spot pipeEnd(Spot spot) {
        Spot end = spot;
        do {
            Spot beyond = end.through(at(end.x, end.y));
            if (beyond == null) {
                break;
            }
            end = beyond;
        } while (!end.equals(spot));
        return end;
    }

    /** A move for each cell that can take the current tile, row by row. */
    List<Move> placements() {
        List<Move> moves = new ArrayList<>();
        if (!isOver() && !queue.isEmpty()) {
            for (int n = board.indexOf(EMPTY); n >= 0; n = board.indexOf(EMPTY, n + 1)) {
                moves.add(Move.place(n % SIDE, n / SIDE));
            }
        }
        return moves;
    }

    /** Why the move would only waste the turn, or null if it can be done. */
    String brokenRule(Move move) {
        char symbol = at(move.x, move.y);
        if (isOver()) {
            return "game_over";
        } else if (move.action.equals("wait")) {
            return null;
        } else if (symbol == OFF_GRID) {
            return "out_of_bounds";
        } else if (move.action.equals("place")) {
            return symbol == EMPTY ? null : "occupied";
        } else if (symbol == SOURCE) {
            return "source";
        } else if (symbol == EMPTY) {
            return "empty";
        }
        return passes(move.x, move.y) == 0 ? null : "flooded";
    }

    /** What the move would earn, with any flow that follows it. */
    int points(Move move) {
        return after(move).score - score;
    }

    /** The state one unit of time later. A placement leaves the queue one tile shorter. */
    State after(Move move) {
        if (isOver()) {
            return this;
        }
        State next = copy();
        if (brokenRule(move) == null) {
            next.act(move);
        }
        next.time++;
        if (--next.oozeIn == 0) {
            next.flow();
        }
        return next;
    }

    /** The same state with one more of TILES at the end of the queue. */
    State imagine(char tile) {
        State next = copy();
        next.queue += tile;
        return next;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof State && ((State) other).key().equals(key());
    }

    @Override
    public int hashCode() {
        return key().hashCode();
    }

    /** What tells the states of a game apart. */
    private List<Object> key() {
        return Arrays.asList(time, score, queue, board, flooded);
    }

    private State copy() {
        try {
            return (State) clone();
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }

    private void act(Move move) {
        if (move.action.equals("place")) {
            if (queue.isEmpty()) {
                throw new IllegalStateException("the queue is empty: imagine a tile first");
            }
            board = put(board, move.x, move.y, queue.charAt(0));
            queue = queue.substring(1);
        } else if (move.action.equals("destroy")) {
            board = put(board, move.x, move.y, EMPTY);
            score -= rules.destroyCost;
        }
    }

    private void flow() {
        Spot beyond = ooze.through(at(ooze.x, ooze.y));
        if (beyond == null) {
            endReason = whyItSpills();
            return;
        }
        int passes = passes(ooze.x, ooze.y) + 1;
        flooded = put(flooded, ooze.x, ooze.y, (char) ('0' + passes));
        score += rules.entryPoints + (passes == 2 ? rules.crossingBonus : 0);
        ooze = beyond;
        oozeIn = rules.flowPeriod;
    }

    private String whyItSpills() {
        char symbol = at(ooze.x, ooze.y);
        if (flooded.indexOf('0') == flooded.lastIndexOf('0')) {
            return "grid_full"; // Only the source is dry.
        } else if (symbol == OFF_GRID) {
            return "off_grid";
        }
        return symbol == EMPTY ? "no_pipe" : "wrong_pipe";
    }

    private static String put(String grid, int x, int y, char symbol) {
        char[] cells = grid.toCharArray();
        cells[y * SIDE + x] = symbol;
        return new String(cells);
    }
}
