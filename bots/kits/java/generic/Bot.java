import tilejudge.Json;

/** A bot for {game}. Change chooseMove; the game's README says what a move must hold. */
final class Bot {
    /** Plays the first of the turn's `moves`, if the game lists them. */
    Json chooseMove(Turn turn) {
        Json first = turn.view.get("moves").get(0);
        if (first.isObject()) {
            return first;
        }
        System.out.println("chooseMove has no move for this turn: " + turn.view);
        return Json.object();
    }
}
