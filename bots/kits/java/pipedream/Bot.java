/** A Pipe Dream bot. Change chooseMove; State.java has what a state can tell you. */
final class Bot {
    /** Extends the pipe if the tile leaves it room to grow, and else dumps the tile far away. */
    Move chooseMove(Turn turn) {
        State state = turn.state;
        Spot end = state.pipeEnd(state.ooze);
        Spot beyond = end.through(state.queue.charAt(0));
        if (beyond != null && state.at(end.x, end.y) == State.EMPTY) {
            Spot newEnd = state.pipeEnd(beyond);
            boolean lastChance = end.equals(state.ooze) && state.oozeIn == 1;
            if (lastChance || state.at(newEnd.x, newEnd.y) == State.EMPTY) {
                return Move.place(end.x, end.y);
            }
        }
        Move best = Move.waitATurn();
        int farthest = 0;
        for (Move move : state.placements()) {
            int distance = Math.abs(move.x - end.x) + Math.abs(move.y - end.y);
            if (distance > farthest) {
                best = move;
                farthest = distance;
            }
        }
        return best;
    }
}
