import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A building to place. There is one object for each. */
final class Request {
    /** Each residence's name, then its rows. */
    private static final String[] PENTOMINOES = {
        "F .## ##. .#.", "Fm ##. .## .#.", "I # # # # #", "L #. #. #. ##", "Lm .# .# .# ##",
        "N .# .# ## #.", "Nm #. #. ## .#", "P ## ## #.", "Pm ## ## .#", "T ### .#. .#.",
        "U #.# ###", "V #.. #.. ###", "W #.. ##. .##", "X .#. ### .#.", "Y .# ## .# .#",
        "Ym #. ## #. #.", "Z ##. .#. .##", "Zm .## .#. ##.",
    };

    /** The 18 residences, then the 25 factories. */
    static final List<Request> ALL = makeAll();

    /** Its name, such as "Lm" or "3x4". */
    final String shape;
    /** If not, it is a residence. */
    final boolean isFactory;
    /** Its orientations, each sorted and at the origin. */
    final List<List<Cell>> rotations = new ArrayList<>();

    private Request(String shape, boolean isFactory, List<Cell> cells) {
        this.shape = shape;
        this.isFactory = isFactory;
        while (!rotations.contains(atOrigin(cells))) {
            rotations.add(atOrigin(cells));
            cells.replaceAll(cell -> new Cell(cell.col, -cell.row));
        }
    }

    static Request named(String shape) {
        for (Request request : ALL) {
            if (request.shape.equals(shape)) {
                return request;
            }
        }
        throw new IllegalArgumentException("no building is named " + shape);
    }

    /** Whether the cells are one of its rotations, anywhere. */
    boolean matches(List<Cell> cells) {
        return rotations.contains(atOrigin(cells));
    }

    private static List<Cell> atOrigin(List<Cell> cells) {
        int top = cells.stream().mapToInt(cell -> cell.row).min().orElse(0);
        int left = cells.stream().mapToInt(cell -> cell.col).min().orElse(0);
        List<Cell> moved = new ArrayList<>(cells);
        moved.replaceAll(cell -> cell.plus(-top, -left));
        Collections.sort(moved);
        return moved;
    }

    private static List<Request> makeAll() {
        List<Request> all = new ArrayList<>();
        for (String pentomino : PENTOMINOES) {
            String[] words = pentomino.split(" ");
            List<Cell> cells = new ArrayList<>();
            for (int row = 1; row < words.length; row++) {
                for (int col = 0; col < words[row].length(); col++) {
                    if (words[row].charAt(col) == '#') {
                        cells.add(new Cell(row, col));
                    }
                }
            }
            all.add(new Request(words[0], false, cells));
        }
        for (int rows = 1; rows <= 5; rows++) {
            for (int cols = 1; cols <= 5; cols++) {
                List<Cell> cells = new ArrayList<>();
                for (int n = 0; n < rows * cols; n++) {
                    cells.add(new Cell(n / cols, n % cols));
                }
                all.add(new Request(rows + "x" + cols, true, cells));
            }
        }
        return Collections.unmodifiableList(all);
    }
}
