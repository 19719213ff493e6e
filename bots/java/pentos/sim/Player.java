package pentos.sim;

/** A Pentocity bot: the class pentos.NAME.Player, with a constructor that has no arguments. */
public interface Player {
    /** Called once, before the first request. */
    void init();

    /** Places or rejects the request. The land is the same object on every turn. */
    Move play(Building request, Land land);
}
