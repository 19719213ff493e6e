import java.util.Collections;
import java.util.List;

/** A Pentocity bot. Change chooseMove; State.java has what a state can tell you. */
final class Bot {
    /** Takes the first place that fits: residences from the top, factories from the bottom. */
    Move chooseMove(Turn turn) {
        State state = turn.state;
        List<Cell> spots = state.emptyCells();
        if (state.request.isFactory) {
            Collections.reverse(spots);
        }
        return state.placements(spots).findFirst().orElse(Move.reject());
    }
}
