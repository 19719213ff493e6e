// A Pentocity bot. Change choose_move.

#include <array>
#include <map>
#include <optional>

#include "game.hpp"

std::array<Cell, 4> neighbours(Cell cell) {
    auto [row, col] = cell;
    return {{{row - 1, col}, {row, col - 1}, {row, col + 1}, {row + 1, col}}};
}

// What a cell holds. A road runs round the outside of the land.
char at(const Board& board, Cell cell) {
    bool on_land = cell.row >= 0 && cell.row < SIDE && cell.col >= 0 && cell.col < SIDE;
    return on_land ? board[cell.row][cell.col] : '#';
}

bool touches(const Board& board, Cell cell, char symbol) {
    for (Cell other : neighbours(cell)) {
        if (at(board, other) == symbol) return true;
    }
    return false;
}

// Whether the cells are empty, with no factory beside a residence.
bool fits(const Board& board, const Cells& cells, bool is_factory) {
    for (Cell cell : cells) {
        if (at(board, cell) != '.' || touches(board, cell, is_factory ? 'R' : 'F')) return false;
    }
    return true;
}

// The fewest new road cells that give the building a road, if any do.
std::optional<Cells> shortest_road(const Board& board, const Cells& building) {
    std::map<Cell, Cell> came_from;
    for (Cell cell : building) came_from[cell] = cell;
    Cells frontier = building;
    for (std::size_t n = 0; n < frontier.size(); n++) {
        Cell cell = frontier[n];
        if (touches(board, cell, '#')) {
            Cells road;
            for (; came_from[cell] != cell; cell = came_from[cell]) road.push_back(cell);
            return road;
        }
        for (Cell step : neighbours(cell)) {
            if (at(board, step) == '.' && came_from.emplace(step, cell).second) {
                frontier.push_back(step);
            }
        }
    }
    return std::nullopt;
}

// Takes the first place that fits: residences from the top, factories from the bottom.
Move choose_move(const Turn& turn) {
    for (int n = 0; n < SIDE * SIDE; n++) {
        int spot = turn.is_factory ? SIDE * SIDE - 1 - n : n;
        for (const Cells& rotation : turn.rotations) {
            int top = spot / SIDE - rotation[0].row;
            int left = spot % SIDE - rotation[0].col;
            Cells cells;
            for (Cell cell : rotation) cells.push_back({top + cell.row, left + cell.col});
            if (!fits(turn.board, cells, turn.is_factory)) continue;
            if (auto road = shortest_road(turn.board, cells)) return {"place", cells, *road};
        }
    }
    return {"reject"};
}

int main() { return play(choose_move); }
