import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** A placement or a rejection. Add to its lists to lay more road, water or park. */
final class Move {
    /** "place" or "reject". */
    final String action;
    /** The building, on the land. */
    final List<Cell> cells = new ArrayList<>();
    final List<Cell> road = new ArrayList<>();
    final List<Cell> water = new ArrayList<>();
    final List<Cell> park = new ArrayList<>();
    /** Shown in the log and the replay. */
    String note;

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
}
