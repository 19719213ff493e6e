import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** A position, from [0, 0] at the top left. */
final class Cell implements Comparable<Cell> {
    final int row;
    final int col;

    Cell(int row, int col) {
        this.row = row;
        this.col = col;
    }

    List<Cell> neighbours() {
        return Arrays.asList(plus(-1, 0), plus(0, -1), plus(0, 1), plus(1, 0));
    }

    Cell plus(int rows, int cols) {
        return new Cell(row + rows, col + cols);
    }

    /** The cells beside a group. Some may be off the land. */
    static Set<Cell> border(Collection<Cell> cells) {
        Set<Cell> around = new LinkedHashSet<>();
        cells.forEach(cell -> around.addAll(cell.neighbours()));
        around.removeAll(cells);
        return around;
    }

    /** The starts, and all that joins them through cells that belong. */
    static Set<Cell> flood(Collection<Cell> starts, Predicate<Cell> belongs) {
        List<Cell> frontier = new ArrayList<>(starts);
        Set<Cell> seen = new HashSet<>(starts);
        for (int n = 0; n < frontier.size(); n++) {
            for (Cell step : frontier.get(n).neighbours()) {
                if (belongs.test(step) && seen.add(step)) {
                    frontier.add(step);
                }
            }
        }
        return seen;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Cell && ((Cell) other).row == row && ((Cell) other).col == col;
    }

    @Override
    public int hashCode() {
        return row * 64 + col;
    }

    @Override
    public int compareTo(Cell other) {
        return row != other.row ? Integer.compare(row, other.row) : Integer.compare(col, other.col);
    }

    /** The cell in JSON, so a list of cells prints as JSON too. */
    @Override
    public String toString() {
        return "[" + row + "," + col + "]";
    }
}
