import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The shortest new road to every free cell, by one breadth-first search. */
final class RoadSearch {
    private static final int NO_ROAD = Integer.MAX_VALUE;
    private static final Cell[] AROUND = new Cell(0, 0).neighbours().toArray(new Cell[0]);

    private final int side;
    /** Of the road that ends on each cell. */
    private final int[] lengths;
    /** The cell before it on that road. */
    private final Cell[] previous;

    /** A road begins on one of `starts`, and runs over `free` cells. */
    RoadSearch(CellBits starts, CellBits free) {
        side = free.side();
        lengths = new int[side * side];
        previous = new Cell[side * side];
        Arrays.fill(lengths, NO_ROAD);
        List<Cell> queue = new ArrayList<>();
        for (int row = 0; row < side; row++) {
            for (int col = 0; col < side; col++) {
                if (starts.has(row, col) && free.has(row, col)) {
                    lengths[row * side + col] = 1;
                    queue.add(new Cell(row, col));
                }
            }
        }
        for (int n = 0; n < queue.size(); n++) {
            Cell from = queue.get(n);
            for (Cell step : AROUND) {
                int row = from.row + step.row;
                int col = from.col + step.col;
                if (free.has(row, col) && lengthTo(row, col) == NO_ROAD) {
                    lengths[row * side + col] = lengthTo(from.row, from.col) + 1;
                    previous[row * side + col] = from;
                    queue.add(new Cell(row, col));
                }
            }
        }
    }

    /** The shortest road that ends one of the steps from `origin`, or null. The first wins ties. */
    List<Cell> shortest(Cell origin, Cell[] steps) {
        Cell best = null;
        int least = NO_ROAD;
        for (Cell step : steps) {
            int length = lengthTo(origin.row + step.row, origin.col + step.col);
            if (length < least) {
                best = step;
                least = length;
            }
        }
        if (best == null) {
            return null;
        }
        Cell[] road = new Cell[least];
        road[least - 1] = origin.plus(best.row, best.col);
        for (int n = least - 1; n > 0; n--) {
            road[n - 1] = previous[road[n].row * side + road[n].col];
        }
        return new ArrayList<>(Arrays.asList(road));
    }

    private int lengthTo(int row, int col) {
        return (row | col) >= 0 && row < side && col < side ? lengths[row * side + col] : NO_ROAD;
    }
}
