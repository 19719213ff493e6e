package pentos.sim;

/** A generator: the class pentos.NAME.Sequencer, with a constructor that has no arguments. */
public interface Sequencer {
    /** Called once. A seed of 2^63 or more arrives as the negative number with the same bits. */
    void init(Long seed);

    Building next();
}
