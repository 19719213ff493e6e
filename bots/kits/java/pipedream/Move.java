import tilejudge.Thoughts;

/** One turn's action. */
final class Move extends Thoughts {
    /** "place", "destroy" or "wait". */
    final String action;
    final int x;
    final int y;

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
}
