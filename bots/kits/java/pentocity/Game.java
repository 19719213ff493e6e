import tilejudge.Json;

/** Reads Pentocity's turns, and writes its moves. */
final class Game {
    static final String NAME = "pentocity";

    static State readState(Json start, Json turn) {
        Json parameters = start.get("parameters");
        Rules rules = new Rules();
        rules.isColumbia = start.get("rules").asString().split(":")[0].equals("columbia-2016");
        rules.side = parameters.get("side").intOr(rules.side);
        rules.rejections = parameters.get("rejections").intOr(rules.rejections);
        rules.pondBonus = parameters.get("pond_bonus").intOr(rules.pondBonus);
        rules.fieldBonus = parameters.get("field_bonus").intOr(rules.fieldBonus);
        rules.ringRoad = parameters.get("ring_road").booleanOr(rules.ringRoad);
        return new State(
                rules,
                Request.named(turn.get("request").get("shape").asString()),
                turn.get("board").joined(),
                turn.get("score").asInt(),
                turn.get("rejections").asInt());
    }

    static String toJson(Move move) {
        return "{\"action\":\"" + move.action + "\",\"cells\":" + move.cells
                + ",\"road\":" + move.road + ",\"water\":" + move.water + ",\"park\":" + move.park
                + move.thoughtsAsJson() + "}";
    }
}
