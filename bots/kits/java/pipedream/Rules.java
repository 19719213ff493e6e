/** The standard rules, unless a variant changes them. */
final class Rules {
    /** The time at which the ooze enters its first cell. */
    int firstFlow = 9;
    /** The time between entries after that. */
    int flowPeriod = 3;
    int entryPoints = 2;
    /** On top, for the second pass through a cross. */
    int crossingBonus = 5;
    int destroyCost = 3;
}
