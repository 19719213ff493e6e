import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A Pentocity bot. Change chooseMove. Cell, Turn and Move are in Game.java. */
final class Bot implements Game {
    /** Takes the first place that fits: residences from the top, factories from the bottom. */
    Move chooseMove(Turn turn) {
        for (int n = 0; n < SIDE * SIDE; n++) {
            int spot = turn.isFactory ? SIDE * SIDE - 1 - n : n;
            for (List<Cell> rotation : turn.rotations) {
                int top = spot / SIDE - rotation.get(0).row;
                int left = spot % SIDE - rotation.get(0).col;
                List<Cell> cells = new ArrayList<>();
                for (Cell cell : rotation) {
                    cells.add(new Cell(top + cell.row, left + cell.col));
                }
                if (fits(turn.board, cells, turn.isFactory)) {
                    List<Cell> road = shortestRoad(turn.board, cells);
                    if (road != null) {
                        return Move.place(cells, road);
                    }
                }
            }
        }
        return Move.reject();
    }

    /** Whether the cells are empty, with no factory beside a residence. */
    static boolean fits(char[][] board, List<Cell> cells, boolean isFactory) {
        for (Cell cell : cells) {
            if (at(board, cell) != '.' || touches(board, cell, isFactory ? 'R' : 'F')) {
                return false;
            }
        }
        return true;
    }

    /** The fewest new road cells that give the building a road, or null if none do. */
    static List<Cell> shortestRoad(char[][] board, List<Cell> building) {
        Map<Cell, Cell> cameFrom = new HashMap<>();
        Deque<Cell> frontier = new ArrayDeque<>(building);
        while (!frontier.isEmpty()) {
            Cell cell = frontier.remove();
            if (touches(board, cell, '#')) {
                List<Cell> road = new ArrayList<>();
                for (; cameFrom.containsKey(cell); cell = cameFrom.get(cell)) {
                    road.add(cell);
                }
                return road;
            }
            for (Cell step : neighbours(cell)) {
                if (at(board, step) == '.' && !building.contains(step) && !cameFrom.containsKey(step)) {
                    cameFrom.put(step, cell);
                    frontier.add(step);
                }
            }
        }
        return null;
    }

    static boolean touches(char[][] board, Cell cell, char symbol) {
        for (Cell other : neighbours(cell)) {
            if (at(board, other) == symbol) {
                return true;
            }
        }
        return false;
    }

    /** What a cell holds. A road runs round the outside of the land. */
    static char at(char[][] board, Cell cell) {
        boolean onLand = cell.row >= 0 && cell.row < SIDE && cell.col >= 0 && cell.col < SIDE;
        return onLand ? board[cell.row][cell.col] : '#';
    }

    static Cell[] neighbours(Cell cell) {
        return new Cell[] {
            new Cell(cell.row - 1, cell.col),
            new Cell(cell.row, cell.col - 1),
            new Cell(cell.row, cell.col + 1),
            new Cell(cell.row + 1, cell.col),
        };
    }
}
