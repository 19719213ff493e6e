import java.util.ArrayList;
import java.util.List;
import tilejudge.Json;

/** Pentocity's turns and moves. */
interface Game {
    String NAME = "pentocity";
    int SIDE = 50;

    /** A position, from [0, 0] at the top left. */
    final class Cell {
        final int row;
        final int col;

        Cell(int row, int col) {
            this.row = row;
            this.col = col;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Cell && ((Cell) other).row == row && ((Cell) other).col == col;
        }

        @Override
        public int hashCode() {
            return row * SIDE + col;
        }

        /** The cell in JSON, so a list of cells prints as JSON too. */
        @Override
        public String toString() {
            return "[" + row + "," + col + "]";
        }
    }

    final class Turn {
        final Status status;
        /** The third ends the game. */
        final int rejections;
        /** If not, the request is a residence. */
        final boolean isFactory;
        /** Its name, such as "Lm" or "3x4". */
        final String shape;
        /** Its orientations, each sorted and at the origin. */
        final List<List<Cell>> rotations = new ArrayList<>();
        /** board[row][column] is one of . R F # (road) W P. */
        final char[][] board;

        Turn(Status status, Json message) {
            Json request = message.get("request");
            this.status = status;
            rejections = message.get("rejections").asInt();
            isFactory = request.get("kind").asString().equals("factory");
            shape = request.get("shape").asString();
            for (Json rotation : request.get("rotations").items()) {
                List<Cell> cells = new ArrayList<>();
                for (Json cell : rotation.items()) {
                    cells.add(new Cell(cell.items().get(0).asInt(), cell.items().get(1).asInt()));
                }
                rotations.add(cells);
            }
            board = message.get("board").asGrid();
        }
    }

    final class Move {
        private final String action;
        /** The building, on the land. */
        final List<Cell> cells = new ArrayList<>();
        final List<Cell> road = new ArrayList<>();
        final List<Cell> water = new ArrayList<>();
        final List<Cell> park = new ArrayList<>();
        /** Shown in the log and the replay. */
        String note;

        private Move(String action) {
            this.action = action;
        }

        static Move place(List<Cell> cells, List<Cell> road) {
            Move move = new Move("place");
            move.cells.addAll(cells);
            move.road.addAll(road);
            return move;
        }

        static Move reject() {
            return new Move("reject");
        }

        String toJson() {
            return "{\"action\":\"" + action + "\",\"cells\":" + cells + ",\"road\":" + road
                    + ",\"water\":" + water + ",\"park\":" + park
                    + (note == null ? "" : ",\"note\":" + Json.quote(note)) + "}";
        }
    }
}
