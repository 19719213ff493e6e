import tilejudge.Json;

/** What a bot is given on each turn. */
final class Turn {
    final Status status;
    final State state;

    Turn(Json start, Json message) {
        status = new Status(start, message);
        state = Game.readState(start, message);
    }
}
