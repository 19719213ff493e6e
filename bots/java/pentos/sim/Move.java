package pentos.sim;

import java.util.Set;

/** An answer to a request. A set that is null counts as empty. */
public class Move {
    public boolean accept;
    public Building request;
    /** Where the top left of the rotation's bounding box goes. */
    public Cell location;
    /** An index into rotations() of the turn's request. */
    public int rotation;
    public Set<Cell> road;
    public Set<Cell> water;
    public Set<Cell> park;

    /** A rejection: accept must be false. */
    public Move(boolean accept) {
        if (accept) {
            throw new IllegalArgumentException("a move that accepts needs a location and a rotation");
        }
    }

    public Move(boolean accept, Building request, Cell location, int rotation,
            Set<Cell> road, Set<Cell> water, Set<Cell> park) {
        this.accept = accept;
        this.request = request;
        this.location = location;
        this.rotation = rotation;
        this.road = road;
        this.water = water;
        this.park = park;
    }
}
