import tilejudge.Json;

/** Names the game, and writes its moves. */
final class Game {
    static final String NAME = "{game}";

    static String toJson(Json move) {
        return move.toString();
    }
}
