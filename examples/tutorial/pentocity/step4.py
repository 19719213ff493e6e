"""Step 4: few shapes can fill a dead end, so do not leave one."""

import step3
from game import play
from step1 import Trial

DEAD_END = -0.3  # each side of the move that faces a cell with one way out, or none


class Bot(step3.Bot):
    def value(self, trial: Trial) -> float:
        facing = trial.open_sides(trial.laid)
        dead_ends = sum(len(trial.open_sides([cell])) < 2 for cell in facing)
        return super().value(trial) + DEAD_END * dead_ends


if __name__ == "__main__":
    play(Bot().choose_move)
