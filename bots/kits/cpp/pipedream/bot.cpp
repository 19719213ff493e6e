// A Pipe Dream bot. Change choose_move; rules.hpp has what a state can tell you.

#include "game.hpp"

#include <cstdlib>

// Extends the pipe if the tile leaves it room to grow, and else dumps the tile far away.
Move choose_move(const Turn& turn) {
    const State& state = turn.state;
    Spot end = state.pipe_end(state.ooze);
    auto beyond = flow(state.queue[0], end);
    if (beyond && state.at(end.x, end.y) == EMPTY) {
        Spot new_end = state.pipe_end(*beyond);
        bool last_chance = end == state.ooze && state.ooze_in == 1;
        if (last_chance || state.at(new_end.x, new_end.y) == EMPTY) return {"place", end.x, end.y};
    }
    Move best{"wait"};
    int farthest = 0;
    for (const Move& move : state.placements()) {
        int distance = std::abs(move.x - end.x) + std::abs(move.y - end.y);
        if (distance > farthest) {
            best = move;
            farthest = distance;
        }
    }
    return best;
}

int main() { return play(choose_move); }
