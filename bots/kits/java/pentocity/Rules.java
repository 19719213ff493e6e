/** The standard rules, unless a variant changes them. */
final class Rules {
    /** Whether the base is columbia-2016. */
    boolean isColumbia = false;
    int side = 50;
    /** This many end the game. */
    int rejections = 3;
    int pondBonus = 2;
    int fieldBonus = 2;
    /** Whether the road round the land serves buildings on the edge. */
    boolean ringRoad = true;
}
