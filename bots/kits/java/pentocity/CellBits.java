import java.util.List;

/** A set of cells. Each row is one word, in which bit n stands for column n. */
final class CellBits {
    private static final int MAX_SIDE = Long.SIZE;

    private final long[] rows;

    private CellBits(int side) {
        if (side > MAX_SIDE) {
            throw new IllegalArgumentException("the land's side may be at most " + MAX_SIDE);
        }
        rows = new long[side];
    }

    /** The cells of a board, given row after row, that hold the symbol. */
    static CellBits holding(String board, int side, char symbol) {
        CellBits bits = new CellBits(side);
        for (int row = 0; row < side; row++) {
            for (int col = 0; col < side; col++) {
                bits.rows[row] |= board.charAt(row * side + col) == symbol ? 1L << col : 0;
            }
        }
        return bits;
    }

    /** The outermost rings of the land. */
    static CellBits edge(int side, int rings) {
        long whole = -1L >>> (MAX_SIDE - side);
        long middle = (whole >>> rings) & (whole << rings);
        CellBits bits = new CellBits(side);
        for (int row = 0; row < side; row++) {
            bits.rows[row] = row < rings || row >= side - rings ? whole : whole & ~middle;
        }
        return bits;
    }

    int side() {
        return rows.length;
    }

    boolean has(int row, int col) {
        return (row | col) >= 0 && row < side() && col < side() && (rows[row] >>> col & 1) == 1;
    }

    void remove(int row, int col) {
        if (has(row, col)) {
            rows[row] ^= 1L << col;
        }
    }

    CellBits or(CellBits other) {
        CellBits either = new CellBits(side());
        for (int row = 0; row < side(); row++) {
            either.rows[row] = rows[row] | other.rows[row];
        }
        return either;
    }

    CellBits without(CellBits other) {
        CellBits rest = new CellBits(side());
        for (int row = 0; row < side(); row++) {
            rest.rows[row] = rows[row] & ~other.rows[row];
        }
        return rest;
    }

    /** The cells from which any of the steps lands in this set. */
    CellBits reachedByAny(List<Cell> steps) {
        CellBits from = new CellBits(side());
        for (Cell step : steps) {
            for (int row = 0; row < side(); row++) {
                from.rows[row] |= rowReachedBy(step, row);
            }
        }
        return from;
    }

    /** The cells of this set from which all of the steps land in it too. */
    CellBits reachedByAll(List<Cell> steps) {
        CellBits from = or(this);
        for (Cell step : steps) {
            for (int row = 0; row < side(); row++) {
                from.rows[row] &= rowReachedBy(step, row);
            }
        }
        return from;
    }

    /** The cells that are beside one of these. */
    CellBits beside() {
        return reachedByAny(new Cell(0, 0).neighbours());
    }

    private long rowReachedBy(Cell step, int row) {
        long word = row + step.row >= 0 && row + step.row < side() ? rows[row + step.row] : 0;
        return step.col < 0 ? word << -step.col : word >>> step.col;
    }
}
