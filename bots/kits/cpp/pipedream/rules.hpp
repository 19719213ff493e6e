// The rules of Pipe Dream. `after` and `imagine` leave a State as it is, and return a new one.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

constexpr int SIDE = 7;
constexpr std::string_view TILES = "+|-qecz";
constexpr char EMPTY = ' ', SOURCE = '\'', OFF_GRID = '#';

using Grid = std::array<std::array<char, SIDE>, SIDE>;  // grid[y][x], from the top left

// The standard rules, unless a variant changes them.
struct Rules {
    int first_flow = 9;   // the time at which the ooze enters its first cell
    int flow_period = 3;  // the time between entries after that
    int entry_points = 2;
    int crossing_bonus = 5;  // on top, for the second pass through a cross
    int destroy_cost = 3;
};

enum class Side { Up, Down, Left, Right };

// A cell, which may be off the grid, and the side by which the ooze enters it.
struct Spot {
    int x;
    int y;
    Side side;

    auto key() const { return std::tuple(x, y, side); }
    bool operator==(Spot other) const { return key() == other.key(); }
    bool operator!=(Spot other) const { return key() != other.key(); }
    bool operator<(Spot other) const { return key() < other.key(); }
};

struct Move {
    std::string action;  // "place", "destroy" or "wait"
    int x = 0;
    int y = 0;
    std::string note{};  // shown in the log and the replay
};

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

// The spot that ooze reaches when it leaves this one by `side`.
inline Spot leave(Spot spot, Side side) {
    if (side == Side::Up) return {spot.x, spot.y - 1, Side::Down};
    if (side == Side::Down) return {spot.x, spot.y + 1, Side::Up};
    if (side == Side::Left) return {spot.x - 1, spot.y, Side::Right};
    return {spot.x + 1, spot.y, Side::Left};
}

// Where this tile, at this spot, sends the ooze; nowhere if it is closed on that side.
inline std::optional<Spot> flow(char tile, Spot spot) {
    for (Pipe pipe : PIPES) {
        if (pipe.tile == tile && spot.side == pipe.one) return leave(spot, pipe.other);
        if (pipe.tile == tile && spot.side == pipe.other) return leave(spot, pipe.one);
    }
    return std::nullopt;
}

class State {
public:
    Rules rules;
    std::string queue;            // the tiles to come, the current one first; a turn shows five
    Grid board;                   // a tile, EMPTY or SOURCE
    Grid flooded;                 // a digit: how often ooze has entered the cell
    Spot ooze{3, 2, Side::Down};  // where the ooze goes next
    int ooze_in;                  // the actions left before it does
    int time = 0;
    int score = 0;
    std::string_view end_reason;  // empty until the game is over

    // A new game, to play without the referee.
    State(Rules game_rules, std::string tiles)
        : rules(game_rules), queue(tiles), ooze_in(rules.first_flow) {
        for (auto& row : board) row.fill(EMPTY);
        for (auto& row : flooded) row.fill('0');
        board[3][3] = SOURCE;
    }

    // What tells the states of a game apart, so that they can go in a std::set or std::map.
    auto key() const { return std::tie(time, score, queue, board, flooded); }
    bool operator==(const State& other) const { return key() == other.key(); }
    bool operator<(const State& other) const { return key() < other.key(); }

    bool is_over() const { return !end_reason.empty(); }

    // What a cell holds, or OFF_GRID.
    char at(int x, int y) const {
        return x >= 0 && x < SIDE && y >= 0 && y < SIDE ? board[y][x] : OFF_GRID;
    }

    // Where ooze that starts at this spot would spill; on a closed loop, the spot itself.
    Spot pipe_end(Spot spot) const {
        Spot end = spot;
        while (auto beyond = flow(at(end.x, end.y), end)) {
            end = *beyond;
            if (end == spot) break;
        }
        return end;
    }

    // A move for each cell that can take the current tile, row by row.
    std::vector<Move> placements() const {
        std::vector<Move> moves;
        if (is_over() || queue.empty()) return moves;
        for (int y = 0; y < SIDE; y++) {
            for (int x = 0; x < SIDE; x++) {
                if (board[y][x] == EMPTY) moves.push_back({"place", x, y});
            }
        }
        return moves;
    }

    // Why the move would only waste the turn; nothing if it can be done.
    std::optional<std::string> broken_rule(const Move& move) const {
        if (is_over()) return "game_over";
        if (move.action == "wait") return std::nullopt;
        const char symbol = at(move.x, move.y);
        if (symbol == OFF_GRID) return "out_of_bounds";
        if (move.action == "place") {
            if (symbol != EMPTY) return "occupied";
        } else {
            if (symbol == SOURCE) return "source";
            if (symbol == EMPTY) return "empty";
            if (flooded[move.y][move.x] != '0') return "flooded";
        }
        return std::nullopt;
    }

    // What the move would earn, with any flow that follows it.
    int points(const Move& move) const { return after(move).score - score; }

    // The state one unit of time later. A placement leaves the queue one tile shorter.
    [[nodiscard]] State after(const Move& move) const {
        State next = *this;
        if (is_over()) return next;
        if (!broken_rule(move)) next.act(move);
        next.time++;
        if (--next.ooze_in == 0) next.advance_ooze();
        return next;
    }

    // The same state with one more of TILES at the end of the queue.
    [[nodiscard]] State imagine(char tile) const {
        State next = *this;
        next.queue += tile;
        return next;
    }

private:
    void act(const Move& move) {
        if (move.action == "place") {
            if (queue.empty()) throw std::logic_error("the queue is empty: imagine a tile first");
            board[move.y][move.x] = queue[0];
            queue.erase(0, 1);
        } else if (move.action == "destroy") {
            board[move.y][move.x] = EMPTY;
            score -= rules.destroy_cost;
        }
    }

    void advance_ooze() {
        const auto beyond = flow(at(ooze.x, ooze.y), ooze);
        if (!beyond) {
            end_reason = why_it_spills();
            return;
        }
        const char passes = ++flooded[ooze.y][ooze.x];
        score += rules.entry_points + (passes == '2' ? rules.crossing_bonus : 0);
        ooze = *beyond;
        ooze_in = rules.flow_period;
    }

    std::string_view why_it_spills() const {
        std::ptrdiff_t dry = 0;
        for (const auto& row : flooded) dry += std::count(row.begin(), row.end(), '0');
        if (dry == 1) return "grid_full";  // only the source is dry
        const char symbol = at(ooze.x, ooze.y);
        if (symbol == OFF_GRID) return "off_grid";
        return symbol == EMPTY ? "no_pipe" : "wrong_pipe";
    }
};
