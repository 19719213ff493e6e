// Pipe Dream's turns and moves.
#pragma once

#include <string>
#include <vector>

#include "protocol.hpp"

constexpr int SIDE = 7;

enum class Side { Up, Down, Left, Right };

// A cell, which may be off the grid, and the side by which the ooze enters it.
struct Spot {
    int x;
    int y;
    Side side;
};

using Board = std::vector<std::string>;

struct Turn {
    Status status;
    int time;
    std::string queue;  // five tiles of + | - q e c z, the current one first
    Board board;        // board[y][x] is a tile, a space, or ' for the source
    Board flooded;      // flooded[y][x] is a digit: how often ooze has entered the cell
    Spot ooze;          // where the ooze goes next
    int ooze_in;        // the actions left before it does
};

struct Move {
    std::string action;  // "place", "destroy" or "wait"
    int x = 0;
    int y = 0;
    std::string note{};  // shown in the log and the replay
};

inline Side read_side(const std::string& name) {
    if (name == "up") return Side::Up;
    if (name == "down") return Side::Down;
    return name == "left" ? Side::Left : Side::Right;
}

inline Turn read_turn(const Status& status, const Json& turn) {
    const Json& ooze = turn["ooze"];
    std::string queue;
    for (const std::string& tile : turn["queue"].as_strings()) queue += tile;
    return {status,
            turn["time"].as_int(),
            queue,
            turn["board"].as_strings(),
            turn["flooded"].as_strings(),
            {ooze["x"].as_int(), ooze["y"].as_int(), read_side(ooze["from"].text)},
            ooze["in"].as_int()};
}

template <typename ChooseMove>
int play(ChooseMove choose_move) {
    return protocol::serve("pipedream", [&](const Status& status, const Json& turn) {
        Move move = choose_move(read_turn(status, turn));
        return "{\"action\":" + json_quote(move.action) + ",\"x\":" + std::to_string(move.x) +
               ",\"y\":" + std::to_string(move.y) +
               (move.note.empty() ? "" : ",\"note\":" + json_quote(move.note)) + '}';
    });
}
