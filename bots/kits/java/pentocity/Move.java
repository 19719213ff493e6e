import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import tilejudge.Thoughts;

/** A placement or a rejection. Add to its lists to lay more road, water or park. */
final class Move extends Thoughts {
    /** "place" or "reject". */
    final String action;
    /** The building, on the land. */
    final List<Cell> cells = new ArrayList<>();
    final List<Cell> road = new ArrayList<>();
    final List<Cell> water = new ArrayList<>();
    final List<Cell> park = new ArrayList<>();

    private Move(String action) {
        this.action = action;
    }

    static Move place(Collection<Cell> cells, Collection<Cell> road) {
        Move move = new Move("place");
        move.cells.addAll(cells);
        move.road.addAll(road);
        return move;
    }

    static Move reject() {
        return new Move("reject");
    }

    /** Adds cells to draw on the replay's board. The color and the label may be null. */
    void mark(Collection<Cell> marked, String color, String label) {
        int[][] pairs = marked.stream().map(cell -> new int[] {cell.row, cell.col}).toArray(int[][]::new);
        mark(pairs, color, label);
    }
}
