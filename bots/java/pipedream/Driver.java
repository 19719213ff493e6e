package pipedream;

import tilejudge.Json;

/** The state of the game. Arrays are the caller's own copies. */
public class Driver {
    Json turn;

    Driver() {}

    public int getTime() {
        return turn.get("time").asInt();
    }

    public int getScore() {
        return turn.get("score").asInt();
    }

    /** How many actions are left before the ooze enters its next cell. */
    public int getTimeToNextOoze() {
        return turn.get("ooze").get("in").asInt();
    }

    public int getNextOozeSpotX() {
        return turn.get("ooze").get("x").asInt();
    }

    public int getNextOozeSpotY() {
        return turn.get("ooze").get("y").asInt();
    }

    /** The next five tiles, the current one first. */
    public char[] getQueue() {
        return turn.get("queue").joined().toCharArray();
    }

    /** The tiles, indexed [x][y]. An empty cell is a space and the source is an apostrophe. */
    public char[][] getMap() {
        char[][] rows = turn.get("board").asGrid();
        char[][] map = new char[rows.length][rows.length];
        for (int x = 0; x < map.length; x++) {
            for (int y = 0; y < map.length; y++) {
                map[x][y] = rows[y][x];
            }
        }
        return map;
    }
}
