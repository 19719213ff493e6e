package pipedream;

/** A Pipe Dream bot is a class MyPlayer that extends this one. */
public abstract class Player {
    public Player() {}

    /** Chooses this turn's action. The driver is the same object on every turn. */
    public abstract Action play(Driver d);
}
