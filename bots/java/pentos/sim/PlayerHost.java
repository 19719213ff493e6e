package pentos.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import tilejudge.Json;
import tilejudge.Protocol;

/** Plays the Player whose class is named by the first argument. */
final class PlayerHost {
    /** The board's symbols, in the order of Cell.Type. */
    private static final String SYMBOLS = ".RFPW#";
    private static final Cell.Type[] TYPES = Cell.Type.values();
    private static final Cell ORIGIN = new Cell(0, 0);

    private final Land land = new Land(Cell.landSide);
    private List<Cell> lastRoad = new ArrayList<>();

    public static void main(String[] args) {
        Protocol.run(referee -> {
            Json parameters = referee.start("pentocity").get("parameters");
            Cell.landSide = parameters.get("side").intOr(Cell.default_land_side);
            Player player = Protocol.create(args[0], Player.class);
            player.init();
            PlayerHost host = new PlayerHost();
            referee.ready();
            for (Json turn = referee.nextTurn(); turn != null; turn = referee.nextTurn()) {
                host.updateLand(turn);
                Building request = readRequest(turn.get("request"));
                referee.send(host.answer(request, player.play(request, host.land)));
            }
        });
    }

    private void updateLand(Json turn) {
        char[][] board = turn.get("board").asGrid();
        // The order of road_network depends on the order of filling, so keep the move's own.
        for (Cell cell : lastRoad) {
            if (land.unoccupied(cell) && board[cell.i][cell.j] == '#') {
                land.fill(cell.i, cell.j, Cell.Type.ROAD);
            }
        }
        for (int i = 0; i < land.side; i++) {
            for (int j = 0; j < land.side; j++) {
                land.fill(i, j, TYPES[SYMBOLS.indexOf(board[i][j])]);
            }
        }
    }

    private static Building readRequest(Json request) {
        List<Cell> cells = new ArrayList<>();
        for (Json cell : request.get("cells").items()) {
            cells.add(new Cell(cell.items().get(0).asInt(), cell.items().get(1).asInt()));
        }
        boolean factory = request.get("kind").asString().equals("factory");
        return new Building(
                cells.toArray(new Cell[0]), factory ? Building.Type.FACTORY : Building.Type.RESIDENCE);
    }

    private String answer(Building request, Move move) {
        if (move == null) {
            throw new IllegalStateException("play returned null; new Move(false) rejects a request");
        }
        if (!move.accept) {
            return "{\"action\":\"reject\"}";
        }
        if (move.location == null) {
            throw new IllegalStateException("the move accepts the request, but its location is null");
        }
        Building[] rotations = request.rotations();
        if (move.rotation < 0 || move.rotation >= rotations.length) {
            throw new IllegalStateException("the move's rotation is " + move.rotation
                    + ", but this request's go from 0 to " + (rotations.length - 1));
        }
        lastRoad = listOf(move.road, "road");
        return "{\"action\":\"place\",\"cells\":" + write(rotations[move.rotation], move.location)
                + ",\"road\":" + write(lastRoad, ORIGIN)
                + ",\"water\":" + write(listOf(move.water, "water"), ORIGIN)
                + ",\"park\":" + write(listOf(move.park, "park"), ORIGIN) + "}";
    }

    private static List<Cell> listOf(Set<Cell> cells, String name) {
        List<Cell> list = cells == null ? new ArrayList<>() : new ArrayList<>(cells);
        if (list.contains(null)) {
            throw new IllegalStateException("the move's " + name + " holds a null");
        }
        return list;
    }

    private static String write(Iterable<Cell> cells, Cell offset) {
        StringJoiner list = new StringJoiner(",", "[", "]");
        for (Cell cell : cells) {
            list.add("[" + (cell.i + offset.i) + "," + (cell.j + offset.j) + "]");
        }
        return list.toString();
    }
}
