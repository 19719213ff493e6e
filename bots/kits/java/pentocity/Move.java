import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import tilejudge.Thoughts;

/** A placement or a rejection. Add to its lists to lay more road, water or park. */
final class Move extends Thoughts {
    /** "place" or "reject". */
    final String action;
    /** The building, on the land. */
    final List<Cell> cells;
    final List<Cell> road;
    final List<Cell> water = new ArrayList<>();
    final List<Cell> park = new ArrayList<>();

    /** This keeps the two lists, which `place` copies. */
    Move(String action, List<Cell> cells, List<Cell> road) {
        this.action = action;
        this.cells = cells;
        this.road = road;
    }

    static Move place(Collection<Cell> cells, Collection<Cell> road) {
        return new Move("place", new ArrayList<>(cells), new ArrayList<>(road));
    }

    static Move reject() {
        return new Move("reject", new ArrayList<>(), new ArrayList<>());
    }

    /** Adds cells to draw on the replay's board. The color and the label may be null. */
    void mark(Collection<Cell> marked, String color, String label) {
        Stream<int[]> pairs = marked.stream().map(cell -> new int[] {cell.row, cell.col});
        mark(pairs.toArray(int[][]::new), color, label);
    }
}
