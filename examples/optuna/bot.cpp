// A Pipe Dream bot for the C++ kit, with two parameters to tune:  bot REACH LEAST_ROOM
//
// It extends the pipe with a tile that fits, and dumps any other far away. A tile that fits is
// dumped too if the pipe would then end with fewer than LEAST_ROOM empty cells within REACH steps.
// With too little room the bot runs into walls, and with too much the ooze catches it up.

#include "game.hpp"

#include <cstdlib>

static int reach;
static int least_room;

static int steps(const Move& move, const Spot& spot) {
    return std::abs(move.x - spot.x) + std::abs(move.y - spot.y);
}

static int room_at(const State& state, const Spot& end) {
    if (state.at(end.x, end.y) != EMPTY) return 0;
    int room = 0;
    for (const Move& move : state.placements()) room += steps(move, end) <= reach;
    return room;
}

static Move choose_move(const Turn& turn) {
    const State& state = turn.state;
    Spot end = state.pipe_end(state.ooze);
    auto beyond = flow(state.queue[0], end);
    if (beyond && state.at(end.x, end.y) == EMPTY &&
        room_at(state, state.pipe_end(*beyond)) >= least_room) {
        return {"place", end.x, end.y};
    }
    Move best{"wait"};
    int farthest = 0;
    for (const Move& move : state.placements()) {
        if (steps(move, end) > farthest) {
            best = move;
            farthest = steps(move, end);
        }
    }
    return best;
}

int main(int argc, char** argv) {
    reach = argc > 1 ? std::atoi(argv[1]) : 1;
    least_room = argc > 2 ? std::atoi(argv[2]) : 0;
    return play(choose_move);
}
