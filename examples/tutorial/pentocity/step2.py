"""Step 2: roads take land, so lay few, and leave their sides free for later buildings."""

import step1
from game import play
from rules import ROAD, neighbours

ROAD_CELL = -0.5  # each new cell of road
OPEN_ROADSIDE = 0.3  # each side of it where a later building could stand
TAKEN_ROADSIDE = -0.2  # each side of a road that the building takes; it needs only one


class Bot(step1.Bot):
    def value(self, trial: step1.Trial) -> float:
        road = trial.move.road
        facing = [other for cell in trial.move.cells for other in neighbours(cell)]
        taken = sum(cell in road or trial.state.at(cell) == ROAD for cell in facing)
        return (
            super().value(trial)
            + ROAD_CELL * len(road)
            + OPEN_ROADSIDE * len(trial.open_sides(road))
            + TAKEN_ROADSIDE * taken
        )


if __name__ == "__main__":
    play(Bot().choose_move)
