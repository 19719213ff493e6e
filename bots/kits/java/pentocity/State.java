import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The rules of Pentocity. A State never changes: `after` and `imagine` return a new one. */
final class State {
    static final char EMPTY = '.', RESIDENCE = 'R', FACTORY = 'F', ROAD = '#', WATER = 'W';
    static final char PARK = 'P', OFF_LAND = ' ';

    final Rules rules;
    final Request request;
    final int score;
    final int rejections;
    /** Row after row. */
    private final String board;
    /** The result of findRoads, once it has been needed. */
    private RoadSearch roads;

    State(Rules rules, Request request, String board, int score, int rejections) {
        this.rules = rules;
        this.request = request;
        this.board = board;
        this.score = score;
        this.rejections = rejections;
    }

    /** A new game, to play without the referee. */
    static State start(Rules rules, Request request) {
        char[] board = new char[rules.side * rules.side];
        Arrays.fill(board, EMPTY);
        return new State(rules, request, new String(board), 0, 0);
    }

    boolean isOver() {
        return rejections >= rules.rejections;
    }

    /** What a cell holds, or OFF_LAND. */
    char at(Cell cell) {
        return depth(cell) < 0 ? OFF_LAND : board.charAt(index(cell));
    }

    /** Row by row, from the top left. */
    List<Cell> emptyCells() {
        List<Cell> cells = new ArrayList<>();
        for (int n = board.indexOf(EMPTY); n >= 0; n = board.indexOf(EMPTY, n + 1)) {
            cells.add(new Cell(n / rules.side, n % rules.side));
        }
        return cells;
    }

    /** Whether any of the cells is beside one that holds the symbol. */
    boolean touches(Collection<Cell> cells, char symbol) {
        for (Cell cell : cells) {
            for (Cell other : cell.neighbours()) {
                if (at(other) == symbol) {
                    return true;
                }
            }
        }
        return false;
    }

    boolean isPond(Cell cell) {
        return isInGroup(cell, WATER);
    }

    boolean isField(Cell cell) {
        return isInGroup(cell, PARK);
    }

    /** Every legal place for the request, each with its shortest road and no water or park. */
    Stream<Move> placements() {
        return placements(emptyCells());
    }

    /** Those whose building has its first cell on one of the spots, in the spots' order. */
    Stream<Move> placements(Collection<Cell> spots) {
        if (isOver()) {
            return Stream.empty();
        }
        CellBits allowed = holding(EMPTY).without(holding(unwelcome()).beside());
        CellBits served = holding(ROAD).beside().or(CellBits.edge(rules.side, servedRings()));
        List<Rotation> rotations = new ArrayList<>();
        for (List<Cell> cells : request.rotations) {
            rotations.add(new Rotation(cells, allowed, served));
        }
        return spots.stream().flatMap(spot -> placementsAt(spot, rotations));
    }

    /** The fewest new road cells that serve a building not yet placed, or null if none do. */
    List<Cell> shortestRoad(List<Cell> building) {
        if (hasRoad(building)) {
            return new ArrayList<>();
        }
        return clearOf(building, shortestTo(building, roads()));
    }

    /** The name of the first rule that the move breaks, or null if it is legal. */
    String brokenRule(Move move) {
        if (isOver()) {
            return "game_over";
        }
        if (move.action.equals("reject")) {
            return null;
        }
        if (!request.matches(move.cells)) {
            return "wrong_shape";
        }
        List<Cell> named = new ArrayList<>();
        Stream.of(move.cells, move.road, move.water, move.park).forEach(named::addAll);
        if (named.stream().anyMatch(cell -> at(cell) == OFF_LAND)) {
            return "out_of_bounds";
        }
        if (!isEmpty(named) || new HashSet<>(named).size() < named.size()) {
            return "occupied";
        }
        Set<Cell> road = new HashSet<>(move.road);
        if (!Cell.flood(joinedToRoads(road), road::contains).equals(road)) {
            return "road_disconnected";
        }
        if (touches(move.cells, unwelcome())) {
            return "factory_beside_residence";
        }
        boolean hasNewRoad = !Collections.disjoint(road, Cell.border(move.cells));
        return hasNewRoad || hasRoad(move.cells) ? null : "no_road";
    }

    /** What the move would earn: 0 if it is illegal. */
    int points(Move move) {
        return brokenRule(move) == null ? play(move).score - score : 0;
    }

    /** The state after a legal move. The request stays the same until you imagine another. */
    State after(Move move) {
        String rule = brokenRule(move);
        if (rule != null) {
            throw new IllegalArgumentException("the move breaks the rule " + rule);
        }
        return play(move);
    }

    /** The same land with another request, such as Request.named("3x4"). */
    State imagine(Request next) {
        return new State(rules, next, board, score, rejections);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof State && ((State) other).key().equals(key());
    }

    @Override
    public int hashCode() {
        return key().hashCode();
    }

    /** What tells the states of a game apart. */
    private List<Object> key() {
        return Arrays.asList(request.shape, score, rejections, board);
    }

    private State play(Move move) {
        if (move.action.equals("reject")) {
            return new State(rules, request, board, score, rejections + 1);
        }
        char[] land = board.toCharArray();
        move.cells.forEach(cell -> land[index(cell)] = request.isFactory ? FACTORY : RESIDENCE);
        move.road.forEach(cell -> land[index(cell)] = ROAD);
        move.water.forEach(cell -> land[index(cell)] = WATER);
        move.park.forEach(cell -> land[index(cell)] = PARK);
        State built = new State(rules, request, new String(land), score, rejections);
        int points = move.cells.size();
        if (!request.isFactory || rules.isColumbia) {
            Set<Cell> around = Cell.border(move.cells);
            points += around.stream().anyMatch(built::isPond) ? rules.pondBonus : 0;
            points += around.stream().anyMatch(built::isField) ? rules.fieldBonus : 0;
        }
        return new State(rules, request, built.board, score + points, rejections);
    }

    private Stream<Move> placementsAt(Cell spot, List<Rotation> rotations) {
        List<Move> moves = new ArrayList<>(rotations.size());
        for (Rotation rotation : rotations) {
            if (!rotation.fits.has(spot.row, spot.col)) {
                continue;
            }
            List<Cell> cells = rotation.cellsAt(spot);
            List<Cell> road = rotation.hasRoad.has(spot.row, spot.col)
                    ? new ArrayList<>()
                    : clearOf(cells, roads().shortest(spot, rotation.border));
            if (road != null) {
                moves.add(new Move("place", cells, road));
            }
        }
        return moves.stream();
    }

    private int index(Cell cell) {
        return cell.row * rules.side + cell.col;
    }

    /** How far a cell is from the edge: 0 on the outermost ring. */
    private int depth(Cell cell) {
        return Math.min(Math.min(cell.row, cell.col), rules.side - 1 - Math.max(cell.row, cell.col));
    }

    private boolean isEmpty(List<Cell> cells) {
        return cells.stream().allMatch(cell -> at(cell) == EMPTY);
    }

    private boolean isInGroup(Cell start, char symbol) {
        return at(start) == symbol
                && Cell.flood(Arrays.asList(start), cell -> at(cell) == symbol).size() >= 4;
    }

    /** The kind of building that the request may not stand beside. */
    private char unwelcome() {
        return request.isFactory ? RESIDENCE : FACTORY;
    }

    /** How many of the outermost rings the road round the land serves. */
    private int servedRings() {
        return !rules.ringRoad ? 0 : rules.isColumbia ? 2 : 1;
    }

    private boolean hasRoad(List<Cell> building) {
        boolean isOnEdge = building.stream().anyMatch(cell -> depth(cell) < servedRings());
        return (rules.ringRoad && isOnEdge) || touches(building, ROAD);
    }

    /** Those of the cells that are on the outermost ring or beside a road. */
    private List<Cell> joinedToRoads(Collection<Cell> cells) {
        List<Cell> joined = new ArrayList<>(cells);
        joined.removeIf(cell -> depth(cell) > 0 && !touches(Arrays.asList(cell), ROAD));
        return joined;
    }

    private CellBits holding(char symbol) {
        return CellBits.holding(board, rules.side, symbol);
    }

    private RoadSearch roads() {
        if (roads == null) {
            roads = findRoads(Collections.emptyList());
        }
        return roads;
    }

    private RoadSearch findRoads(List<Cell> avoid) {
        CellBits free = holding(EMPTY);
        for (Cell cell : avoid) {
            free.remove(cell.row, cell.col);
        }
        return new RoadSearch(holding(ROAD).beside().or(CellBits.edge(rules.side, 1)), free);
    }

    private static List<Cell> shortestTo(List<Cell> building, RoadSearch roads) {
        return roads.shortest(new Cell(0, 0), Cell.border(building).toArray(new Cell[0]));
    }

    /** A shortest road runs under its building only if it begins there. It is then redone. */
    private List<Cell> clearOf(List<Cell> building, List<Cell> road) {
        boolean crosses = road != null && building.contains(road.get(0));
        return crosses ? shortestTo(building, findRoads(building)) : road;
    }

    /** One orientation of the request, tried with its first cell on every spot at once. */
    private static final class Rotation {
        /** As steps from the spot, like `border`. */
        final List<Cell> cells = new ArrayList<>();
        final Cell[] border;
        /** The spots where it is on empty land, and clashes with nothing. */
        final CellBits fits;
        /** The spots where it needs no new road. */
        final CellBits hasRoad;

        Rotation(List<Cell> atOrigin, CellBits allowed, CellBits served) {
            Cell first = atOrigin.get(0);
            for (Cell cell : atOrigin) {
                cells.add(cell.plus(-first.row, -first.col));
            }
            border = Cell.border(cells).toArray(new Cell[0]);
            fits = allowed.reachedByAll(cells);
            hasRoad = served.reachedByAny(cells);
        }

        List<Cell> cellsAt(Cell spot) {
            List<Cell> moved = new ArrayList<>(cells.size());
            for (Cell step : cells) {
                moved.add(spot.plus(step.row, step.col));
            }
            return moved;
        }
    }
}
