import java.util.Locale;
import tilejudge.Json;

/** Pipe Dream's turns and moves. */
interface Game {
    String NAME = "pipedream";
    int SIDE = 7;

    enum Side { UP, DOWN, LEFT, RIGHT }

    /** A cell, which may be off the grid, and the side by which the ooze enters it. */
    final class Spot {
        final int x;
        final int y;
        final Side side;

        Spot(int x, int y, Side side) {
            this.x = x;
            this.y = y;
            this.side = side;
        }
    }

    final class Turn {
        final Status status;
        final int time;
        /** Five tiles of + | - q e c z, the current one first. */
        final char[] queue;
        /** board[y][x] is a tile, a space, or ' for the source. */
        final char[][] board;
        /** flooded[y][x] is a digit: how often ooze has entered the cell. */
        final char[][] flooded;
        /** Where the ooze goes next. */
        final Spot ooze;
        /** The actions left before it does. */
        final int oozeIn;

        Turn(Status status, Json message) {
            this.status = status;
            time = message.get("time").asInt();
            char[][] tiles = message.get("queue").asGrid();
            queue = new char[tiles.length];
            for (int n = 0; n < tiles.length; n++) {
                queue[n] = tiles[n][0];
            }
            board = message.get("board").asGrid();
            flooded = message.get("flooded").asGrid();
            Json next = message.get("ooze");
            Side side = Side.valueOf(next.get("from").asString().toUpperCase(Locale.ROOT));
            ooze = new Spot(next.get("x").asInt(), next.get("y").asInt(), side);
            oozeIn = next.get("in").asInt();
        }
    }

    final class Move {
        private final String action;
        final int x;
        final int y;
        /** Shown in the log and the replay. */
        String note;

        private Move(String action, int x, int y) {
            this.action = action;
            this.x = x;
            this.y = y;
        }

        static Move place(int x, int y) {
            return new Move("place", x, y);
        }

        static Move destroy(int x, int y) {
            return new Move("destroy", x, y);
        }

        static Move waitATurn() {
            return new Move("wait", 0, 0);
        }

        String toJson() {
            return "{\"action\":\"" + action + "\",\"x\":" + x + ",\"y\":" + y
                    + (note == null ? "" : ",\"note\":" + Json.quote(note)) + "}";
        }
    }
}
