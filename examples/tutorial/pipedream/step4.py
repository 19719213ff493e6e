"""Step 4: now that routes are valued well, look at more of them."""

import step3
from game import play


class Bot(step3.Bot):
    beam_width = 60


if __name__ == "__main__":
    play(Bot().choose_move)
