import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
    private Map<Cell, List<Cell>> roads;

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
        return isOver() ? Stream.empty() : spots.stream().flatMap(this::placementsAt);
    }

    /** The fewest new road cells that serve a building not yet placed, or null if none do. */
    List<Cell> shortestRoad(List<Cell> building) {
        if (hasRoad(building)) {
            return new ArrayList<>();
        }
        if (roads == null) {
            roads = findRoads(Collections.emptyList());
        }
        List<Cell> road = shortestTo(building, roads);
        boolean crosses = road != null && !Collections.disjoint(road, building);
        return crosses ? shortestTo(building, findRoads(building)) : road;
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
        if (clashes(move.cells)) {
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

    private Stream<Move> placementsAt(Cell spot) {
        Stream.Builder<Move> moves = Stream.builder();
        for (List<Cell> rotation : request.rotations) {
            Cell first = rotation.get(0);
            List<Cell> cells = new ArrayList<>(rotation);
            cells.replaceAll(cell -> cell.plus(spot.row - first.row, spot.col - first.col));
            List<Cell> road = isEmpty(cells) && !clashes(cells) ? shortestRoad(cells) : null;
            if (road != null) {
                moves.add(Move.place(cells, road));
            }
        }
        return moves.build();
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

    /** Whether the request, built here, would put a factory beside a residence. */
    private boolean clashes(List<Cell> building) {
        return touches(building, request.isFactory ? RESIDENCE : FACTORY);
    }

    private boolean hasRoad(List<Cell> building) {
        int reach = rules.isColumbia ? 1 : 0;
        boolean isOnEdge = building.stream().anyMatch(cell -> depth(cell) <= reach);
        return (rules.ringRoad && isOnEdge) || touches(building, ROAD);
    }

    /** Those of the cells that are on the outermost ring or beside a road. */
    private List<Cell> joinedToRoads(Collection<Cell> cells) {
        List<Cell> joined = new ArrayList<>(cells);
        joined.removeIf(cell -> depth(cell) > 0 && !touches(Arrays.asList(cell), ROAD));
        return joined;
    }

    /** The shortest new road to each empty cell that can have one, by breadth-first search. */
    private Map<Cell, List<Cell>> findRoads(List<Cell> avoid) {
        Map<Cell, List<Cell>> found = new HashMap<>();
        List<Cell> frontier = joinedToRoads(emptyCells());
        frontier.removeAll(avoid);
        frontier.forEach(cell -> found.put(cell, Arrays.asList(cell)));
        for (int n = 0; n < frontier.size(); n++) {
            for (Cell step : frontier.get(n).neighbours()) {
                if (at(step) == EMPTY && !found.containsKey(step) && !avoid.contains(step)) {
                    List<Cell> road = new ArrayList<>(found.get(frontier.get(n)));
                    road.add(step);
                    found.put(step, road);
                    frontier.add(step);
                }
            }
        }
        return found;
    }

    private static List<Cell> shortestTo(List<Cell> building, Map<Cell, List<Cell>> roads) {
        return Cell.border(building).stream()
                .map(roads::get)
                .filter(Objects::nonNull)
                .min(Comparator.comparingInt(List::size))
                .map(ArrayList::new)
                .orElse(null);
    }
}
