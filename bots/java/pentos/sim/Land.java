package pentos.sim;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What has been built so far. */
public class Land {
    /** This many joined cells of water are a pond, and of park a field. */
    private static final int AMENITY_SIZE = 4;

    public final int side;
    /** Each road cell as (i + 1, j + 1), and the road round the land. Bots read it by reflection. */
    protected Set<Cell> road_network = new HashSet<>();

    private final Cell.Type[][] types;
    private final boolean[][] inAmenity;

    public Land(int side) {
        this.side = side;
        types = new Cell.Type[side][side];
        inAmenity = new boolean[side][side];
        for (Cell.Type[] row : types) {
            Arrays.fill(row, Cell.Type.EMPTY);
        }
        for (int z = 1; z <= side + 1; z++) {
            road_network.add(new Cell(z, 0, Cell.Type.ROAD));
            road_network.add(new Cell(0, z, Cell.Type.ROAD));
            road_network.add(new Cell(z, side + 1, Cell.Type.ROAD));
            road_network.add(new Cell(side + 1, z, Cell.Type.ROAD));
        }
    }

    public Cell.Type getCellType(int i, int j) {
        return types[i][j];
    }

    public Cell.Type getCellType(Cell cell) {
        return getCellType(cell.i, cell.j);
    }

    public boolean isPond(int i, int j) {
        return inAmenity[i][j] && types[i][j] == Cell.Type.WATER;
    }

    public boolean isPond(Cell cell) {
        return isPond(cell.i, cell.j);
    }

    public boolean isField(int i, int j) {
        return inAmenity[i][j] && types[i][j] == Cell.Type.PARK;
    }

    public boolean isField(Cell cell) {
        return isField(cell.i, cell.j);
    }

    /** Whether the cell is on the land and empty. */
    public boolean unoccupied(int i, int j) {
        return holds(i, j, Cell.Type.EMPTY);
    }

    public boolean unoccupied(Cell cell) {
        return unoccupied(cell.i, cell.j);
    }

    /** Whether the building fits, with no factory beside a residence. Roads are not considered. */
    public boolean buildable(Building building, Cell topLeft) {
        Cell.Type shunned =
                building.type == Building.Type.FACTORY ? Cell.Type.RESIDENCE : Cell.Type.FACTORY;
        for (Cell cell : building.footprint()) {
            int i = topLeft.i + cell.i;
            int j = topLeft.j + cell.j;
            if (!unoccupied(i, j)
                    || holds(i, j + 1, shunned) || holds(i, j - 1, shunned)
                    || holds(i + 1, j, shunned) || holds(i - 1, j, shunned)) {
                return false;
            }
        }
        return true;
    }

    private boolean holds(int i, int j, Cell.Type type) {
        return i >= 0 && j >= 0 && i < side && j < side && types[i][j] == type;
    }

    /** Records what a cell holds. Nothing is ever taken off the land. */
    void fill(int i, int j, Cell.Type type) {
        if (types[i][j] == type) {
            return;
        }
        types[i][j] = type;
        if (type == Cell.Type.ROAD) {
            road_network.add(new Cell(i + 1, j + 1, type));
        } else if (type == Cell.Type.WATER || type == Cell.Type.PARK) {
            markAmenity(new Cell(i, j), type);
        }
    }

    private void markAmenity(Cell start, Cell.Type type) {
        List<Cell> group = new ArrayList<>();
        Set<Cell> seen = new HashSet<>();
        group.add(start);
        seen.add(start);
        for (int n = 0; n < group.size(); n++) {
            for (Cell next : group.get(n).neighbors(side)) {
                if (holds(next.i, next.j, type) && seen.add(next)) {
                    group.add(next);
                }
            }
        }
        for (Cell cell : group) {
            inAmenity[cell.i][cell.j] = group.size() >= AMENITY_SIZE;
        }
    }
}
