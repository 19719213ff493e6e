package pentos.sim;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;

/**
 * A position: row i, column j. Bots walk hash sets of cells and arrays of neighbours, so a change
 * to the hash code or to the neighbours' order would change their moves.
 */
public class Cell implements Comparable<Cell> {
    public enum Type { EMPTY, RESIDENCE, FACTORY, PARK, WATER, ROAD }

    public static final int default_land_side = 50;
    /** The side of this game's land, which a variant may make smaller. */
    static int landSide = default_land_side;

    public final int i;
    public final int j;
    public final Type type;
    /** For the bot's own searches. */
    public Cell previous;

    public Cell(int i, int j) {
        this(i, j, Type.EMPTY);
    }

    public Cell(int i, int j, Cell previous) {
        this(i, j, Type.EMPTY);
        this.previous = previous;
    }

    public Cell(int i, int j, Type type) {
        if (i < 0 || j < 0) {
            throw new IllegalArgumentException("a negative coordinate: (" + i + ", " + j + ")");
        }
        this.i = i;
        this.j = j;
        this.type = type;
    }

    public boolean isEmpty() {
        return type == Type.EMPTY;
    }

    public boolean isRoad() {
        return type == Type.ROAD;
    }

    public boolean isWater() {
        return type == Type.WATER;
    }

    public boolean isPark() {
        return type == Type.PARK;
    }

    public boolean isFactory() {
        return type == Type.FACTORY;
    }

    public boolean isType(Type other) {
        return type == other;
    }

    public Cell[] neighbors() {
        return neighbors(landSide);
    }

    /** New empty cells to the right, left, below and above, as far as a land of this side goes. */
    public Cell[] neighbors(int side) {
        Cell[] found = new Cell[4];
        int count = 0;
        if (j < side - 1) {
            found[count++] = new Cell(i, j + 1);
        }
        if (j > 0) {
            found[count++] = new Cell(i, j - 1);
        }
        if (i < side - 1) {
            found[count++] = new Cell(i + 1, j);
        }
        if (i > 0) {
            found[count++] = new Cell(i - 1, j);
        }
        return count == found.length ? found : Arrays.copyOf(found, count);
    }

    public static boolean isConnected(Set<Cell> cells) {
        return isConnected(cells, landSide);
    }

    public static boolean isConnected(Set<Cell> cells, int side) {
        return cells != null && isConnected(cells.toArray(new Cell[0]), side);
    }

    public static boolean isConnected(Cell[] cells) {
        return isConnected(cells, landSide);
    }

    /** Whether the cells are one group. False if there are none, or one is null or repeated. */
    public static boolean isConnected(Cell[] cells, int side) {
        if (cells == null || cells.length == 0) {
            return false;
        }
        Set<Cell> unreached = new HashSet<>();
        for (Cell cell : cells) {
            if (cell == null || !unreached.add(cell)) {
                return false;
            }
        }
        Deque<Cell> frontier = new ArrayDeque<>();
        frontier.add(cells[0]);
        unreached.remove(cells[0]);
        while (!frontier.isEmpty()) {
            for (Cell next : frontier.remove().neighbors(side)) {
                if (unreached.remove(next)) {
                    frontier.add(next);
                }
            }
        }
        return unreached.isEmpty();
    }

    public boolean equals(Cell other) {
        return other != null && i == other.i && j == other.j;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Cell && equals((Cell) other);
    }

    @Override
    public int hashCode() {
        return i * 100 + j;
    }

    @Override
    public int compareTo(Cell other) {
        return i != other.i ? i - other.i : j - other.j;
    }

    @Override
    public String toString() {
        return "(" + i + ", " + j + ")";
    }

    public static String toString(Set<Cell> cells) {
        StringBuilder text = new StringBuilder();
        for (Cell cell : cells) {
            text.append(';').append(cell.i).append(',').append(cell.j);
        }
        return text.toString();
    }
}
