// A Pipe Dream bot. Change choose_move.

#include <cstdlib>
#include <optional>

#include "game.hpp"

// A tile, and two sides that it joins.
struct Pipe {
    char tile;
    Side one;
    Side other;
};

constexpr Pipe PIPES[] = {
    {'+', Side::Up, Side::Down},    {'+', Side::Left, Side::Right}, {'|', Side::Up, Side::Down},
    {'-', Side::Left, Side::Right}, {'q', Side::Left, Side::Up},    {'e', Side::Up, Side::Right},
    {'c', Side::Right, Side::Down}, {'z', Side::Down, Side::Left},
};

// What a cell holds, with # for one off the grid.
char at(const Board& board, Spot spot) {
    bool on_grid = spot.x >= 0 && spot.x < SIDE && spot.y >= 0 && spot.y < SIDE;
    return on_grid ? board[spot.y][spot.x] : '#';
}

Spot leave(Spot spot, Side side) {
    if (side == Side::Up) return {spot.x, spot.y - 1, Side::Down};
    if (side == Side::Down) return {spot.x, spot.y + 1, Side::Up};
    if (side == Side::Left) return {spot.x - 1, spot.y, Side::Right};
    return {spot.x + 1, spot.y, Side::Left};
}

// Where this tile, at this spot, sends the ooze; nowhere if it is closed on that side.
std::optional<Spot> flow(char tile, Spot spot) {
    for (Pipe pipe : PIPES) {
        if (pipe.tile == tile && spot.side == pipe.one) return leave(spot, pipe.other);
        if (pipe.tile == tile && spot.side == pipe.other) return leave(spot, pipe.one);
    }
    return std::nullopt;
}

// Where ooze that starts at this spot would spill.
Spot pipe_end(const Board& board, Spot spot) {
    while (auto after = flow(at(board, spot), spot)) spot = *after;
    return spot;
}

// Puts the tile on the empty cell that is farthest from the end of the pipe.
Move dump(const Board& board, Spot end) {
    Move best{"wait"};
    int farthest = 0;
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            int distance = std::abs(x - end.x) + std::abs(y - end.y);
            if (board[y][x] == ' ' && distance > farthest) {
                best = {"place", x, y};
                farthest = distance;
            }
        }
    }
    return best;
}

// Extends the pipe if the tile leaves it room to grow, and else dumps the tile.
Move choose_move(const Turn& turn) {
    Spot end = pipe_end(turn.board, turn.ooze);
    if (at(turn.board, end) == ' ') {
        auto after = flow(turn.queue[0], end);
        bool last_chance = end.x == turn.ooze.x && end.y == turn.ooze.y && turn.ooze_in == 1;
        if (after && (last_chance || at(turn.board, pipe_end(turn.board, *after)) == ' ')) {
            return {"place", end.x, end.y};
        }
    }
    return dump(turn.board, end);
}

int main() { return play(choose_move); }
