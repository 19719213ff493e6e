// Pentocity's turns and moves.
#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "protocol.hpp"

constexpr int SIDE = 50;

// A position, from {0, 0} at the top left.
struct Cell {
    int row;
    int col;

    bool operator==(Cell other) const { return row == other.row && col == other.col; }
    bool operator!=(Cell other) const { return !(*this == other); }
    bool operator<(Cell other) const { return std::tie(row, col) < std::tie(other.row, other.col); }
};

using Cells = std::vector<Cell>;
using Board = std::vector<std::string>;  // board[row][column] is one of . R F # (road) W P

struct Turn {
    Status status;
    int rejections;                // the third ends the game
    bool is_factory;               // if not, the request is a residence
    std::string shape;             // its name, such as "Lm" or "3x4"
    std::vector<Cells> rotations;  // its orientations, each sorted and at the origin
    Board board;
};

struct Move {
    std::string action;  // "place" or "reject"
    Cells cells{};       // the building, on the land
    Cells road{};
    Cells water{};
    Cells park{};
    std::string note{};  // shown in the log and the replay
};

inline Turn read_turn(const Status& status, const Json& turn) {
    const Json& request = turn["request"];
    std::vector<Cells> rotations;
    for (const Json& rotation : request["rotations"].items) {
        Cells& cells = rotations.emplace_back();
        for (const Json& cell : rotation.items) {
            cells.push_back({cell.items[0].as_int(), cell.items[1].as_int()});
        }
    }
    return {status,
            turn["rejections"].as_int(),
            request["kind"].text == "factory",
            request["shape"].text,
            rotations,
            turn["board"].as_strings()};
}

inline std::string to_json(const Cells& cells) {
    std::string list;
    for (Cell cell : cells) {
        list += list.empty() ? "[" : ",[";
        list += std::to_string(cell.row) + ',' + std::to_string(cell.col) + ']';
    }
    return '[' + list + ']';
}

template <typename ChooseMove>
int play(ChooseMove choose_move) {
    return protocol::serve("pentocity", [&](const Status& status, const Json& turn) {
        Move move = choose_move(read_turn(status, turn));
        return "{\"action\":" + json_quote(move.action) + ",\"cells\":" + to_json(move.cells) +
               ",\"road\":" + to_json(move.road) + ",\"water\":" + to_json(move.water) +
               ",\"park\":" + to_json(move.park) +
               (move.note.empty() ? "" : ",\"note\":" + json_quote(move.note)) + '}';
    });
}
