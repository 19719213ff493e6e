import java.util.Locale;
import tilejudge.Json;

/** Reads Pipe Dream's turns, and writes its moves. */
final class Game {
    static final String NAME = "pipedream";

    static State readState(Json start, Json turn) {
        Json parameters = start.get("parameters");
        Rules rules = new Rules();
        rules.firstFlow = parameters.get("first_flow").intOr(rules.firstFlow);
        rules.flowPeriod = parameters.get("flow_period").intOr(rules.flowPeriod);
        rules.entryPoints = parameters.get("entry_points").intOr(rules.entryPoints);
        rules.crossingBonus = parameters.get("crossing_bonus").intOr(rules.crossingBonus);
        rules.destroyCost = parameters.get("destroy_cost").intOr(rules.destroyCost);
        Json ooze = turn.get("ooze");
        Spot.Side side = Spot.Side.valueOf(ooze.get("from").asString().toUpperCase(Locale.ROOT));
        State state = State.start(rules, turn.get("queue").joined());
        state.board = turn.get("board").joined();
        state.flooded = turn.get("flooded").joined();
        state.ooze = new Spot(ooze.get("x").asInt(), ooze.get("y").asInt(), side);
        state.oozeIn = ooze.get("in").asInt();
        state.time = turn.get("time").asInt();
        state.score = turn.get("score").asInt();
        return state;
    }

    static String toJson(Move move) {
        return "{\"action\":\"" + move.action + "\",\"x\":" + move.x + ",\"y\":" + move.y
                + move.thoughtsAsJson() + "}";
    }
}
