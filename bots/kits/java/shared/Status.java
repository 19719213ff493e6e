import tilejudge.Json;

/** What a turn says in every game. */
final class Status {
    final int turn;
    /** Null if there is no limit. */
    final Long timeLeftMs;
    /** Why the last move was refused, or null. */
    final String error;
    /** Seed your random choices with it, and a game can be repeated. */
    final long botSeed;

    Status(Json start, Json message) {
        Json timeLeft = message.get("time_left_ms");
        turn = message.get("turn").asInt();
        timeLeftMs = timeLeft.isNull() ? null : Long.valueOf(timeLeft.asLong());
        error = message.get("error").get("message").asString();
        botSeed = start.get("bot_seed").asLong();
    }
}
