// A Pentocity bot. Change choose_move; rules.hpp has what a state can tell you.

#include "game.hpp"

#include <algorithm>

// Takes the first place that fits: residences from the top, factories from the bottom.
Move choose_move(const Turn& turn) {
    const State& state = turn.state;
    Cells spots = state.empty_cells();
    if (state.request->is_factory) std::reverse(spots.begin(), spots.end());
    std::vector<Move> moves = state.placements(spots, 1);
    return moves.empty() ? Move{"reject"} : moves[0];
}

int main() { return play(choose_move); }
