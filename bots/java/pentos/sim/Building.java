package pentos.sim;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** Connected cells in one orientation, moved to the origin. */
public class Building implements Iterable<Cell> {
    public enum Type { FACTORY, RESIDENCE }

    private static final int SPAN = 5;

    public final Type type;
    /** The hash code of this orientation's set of cells. */
    public final int hash;

    private final Set<Cell> cells;
    /** The cells in the constructor's order, in which each rotation's set is filled too. */
    private final Cell[] ordered;
    private Building[] rotations;

    public Building(Cell[] cells, Type type) {
        if (!Cell.isConnected(cells, Integer.MAX_VALUE)) {
            throw new IllegalArgumentException("a building's cells must be connected and distinct");
        }
        int top = Integer.MAX_VALUE;
        int left = Integer.MAX_VALUE;
        for (Cell cell : cells) {
            top = Math.min(top, cell.i);
            left = Math.min(left, cell.j);
        }
        this.type = type;
        // Another capacity, or another order of filling, would give another order of iteration.
        this.cells = new HashSet<>();
        ordered = new Cell[cells.length];
        for (int n = 0; n < cells.length; n++) {
            ordered[n] = new Cell(cells[n].i - top, cells[n].j - left);
            this.cells.add(ordered[n]);
        }
        hash = this.cells.hashCode();
    }

    @Override
    public Iterator<Cell> iterator() {
        return cells.iterator();
    }

    public int size() {
        return cells.size();
    }

    public Type getType() {
        return type;
    }

    /** Whether this could be a request: a pentomino residence, or a factory of up to 5 x 5. */
    public boolean valid() {
        if (type == Type.RESIDENCE) {
            return size() == SPAN;
        }
        return rows() <= SPAN && columns() <= SPAN && size() == rows() * columns();
    }

    /** The distinct orientations: this one, then clockwise. */
    public Building[] rotations() {
        return orientations().clone();
    }

    private synchronized Building[] orientations() {
        if (rotations == null) {
            List<Building> cycle = new ArrayList<>();
            cycle.add(this);
            for (Building next = turned(); !sameOrientation(next); next = next.turned()) {
                cycle.add(next);
            }
            for (int n = 0; n < cycle.size(); n++) {
                cycle.get(0).rotations = cycle.toArray(new Building[0]);
                Collections.rotate(cycle, -1);
            }
        }
        return rotations;
    }

    private Building turned() {
        int bottom = rows() - 1;
        Cell[] turned = new Cell[ordered.length];
        for (int n = 0; n < turned.length; n++) {
            turned[n] = new Cell(ordered[n].j, bottom - ordered[n].i);
        }
        return new Building(turned, type);
    }

    /** The cells, without the cost of an iterator. Not to be changed. */
    Cell[] footprint() {
        return ordered;
    }

    boolean sameOrientation(Building other) {
        return hash == other.hash && cells.equals(other.cells);
    }

    int rows() {
        int rows = 0;
        for (Cell cell : ordered) {
            rows = Math.max(rows, cell.i + 1);
        }
        return rows;
    }

    int columns() {
        int columns = 0;
        for (Cell cell : ordered) {
            columns = Math.max(columns, cell.j + 1);
        }
        return columns;
    }

    /** Whether the cells are the same in some rotation, whatever the type. */
    public boolean equals(Building other) {
        for (Building rotation : orientations()) {
            if (other != null && rotation.sameOrientation(other)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Building && equals((Building) other);
    }

    @Override
    public int hashCode() {
        int combined = 0;
        for (Building rotation : orientations()) {
            combined ^= rotation.hash;
        }
        return combined;
    }

    public String toString(Cell offset) {
        StringBuilder text = new StringBuilder();
        for (Cell cell : cells) {
            text.append(';').append(cell.i + offset.i).append(',').append(cell.j + offset.j);
        }
        return text.append(type == Type.RESIDENCE ? ";0" : ";1").toString();
    }

    @Override
    public String toString() {
        return toString(new Cell(0, 0));
    }
}
