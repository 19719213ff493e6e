import tilejudge.Json;

/** What a bot is given on each turn. */
final class Turn {
    final Status status;
    /** The fields that the game shows you, and the score. */
    final Json view;
    /** The game's settings, which a variant may change. */
    final Json parameters;

    Turn(Json start, Json message) {
        status = new Status(start, message);
        view = message;
        parameters = start.get("parameters");
    }
}
