package pentos.sim;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tilejudge.Protocol;

/** Prints a Sequencer's requests, a token a line. The arguments are its class and the seed. */
final class SequencerHost {
    /** Each residence's name, then its rows. */
    private static final String[] PENTOMINOES = {
        "F .## ##. .#.", "Fm ##. .## .#.", "I # # # # #", "L #. #. #. ##", "Lm .# .# .# ##",
        "N .# .# ## #.", "Nm #. #. ## .#", "P ## ## #.", "Pm ## ## .#", "T ### .#. .#.",
        "U #.# ###", "V #.. #.. ###", "W #.. ##. .##", "X .#. ### .#.", "Y .# ## .# .#",
        "Ym #. ## #. #.", "Z ##. .#. .##", "Zm .## .#. ##.",
    };

    private final Map<String, Building> residences = new LinkedHashMap<>();

    private SequencerHost() {
        for (String pentomino : PENTOMINOES) {
            String[] words = pentomino.split(" ");
            List<Cell> cells = new ArrayList<>();
            for (int i = 1; i < words.length; i++) {
                for (int j = words[i].indexOf('#'); j >= 0; j = words[i].indexOf('#', j + 1)) {
                    cells.add(new Cell(i, j));
                }
            }
            Building[] rotations =
                    new Building(cells.toArray(new Cell[0]), Building.Type.RESIDENCE).rotations();
            for (int turns = 0; turns < rotations.length; turns++) {
                residences.put(turns == 0 ? words[0] : words[0] + "@" + turns, rotations[turns]);
            }
        }
    }

    public static void main(String[] args) {
        Protocol.run(referee -> {
            Sequencer sequencer = Protocol.create(args[0], Sequencer.class);
            sequencer.init(Long.parseUnsignedLong(args[1]));
            SequencerHost host = new SequencerHost();
            while (true) {
                String token = host.token(sequencer.next());
                try {
                    referee.send(token);
                } catch (IOException refereeHasEnough) {
                    return;
                }
            }
        });
    }

    private String token(Building building) {
        if (building == null) {
            throw new IllegalStateException("next returned null");
        }
        if (building.type == Building.Type.FACTORY && building.valid()) {
            return building.rows() + "x" + building.columns();
        }
        for (Map.Entry<String, Building> residence : residences.entrySet()) {
            if (building.valid() && residence.getValue().sameOrientation(building)) {
                return residence.getKey();
            }
        }
        throw new IllegalStateException("next returned the " + building.type + " " + building
                + ", but a residence has 5 cells and a factory is a rectangle of up to 5 x 5");
    }
}
