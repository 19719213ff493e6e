package pipedream;

/** One turn's action: 'p' places the current tile, 'd' destroys a tile and 'w' waits. */
public class Action {
    char action;
    int x;
    int y;

    /** A wait. */
    public Action() {
        this('w', 0, 0);
    }

    public Action(char action, int x, int y) {
        this.action = action;
        this.x = x;
        this.y = y;
    }

    public void setAction(char action) {
        this.action = action;
    }

    public void setX(int x) {
        this.x = x;
    }

    public void setY(int y) {
        this.y = y;
    }
}
