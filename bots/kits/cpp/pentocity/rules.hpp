// The rules of Pentocity. `after` and `imagine` leave a State as it is, and return a new one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "land.hpp"

constexpr char EMPTY = '.', RESIDENCE = 'R', FACTORY = 'F', ROAD = '#', WATER = 'W', PARK = 'P';
constexpr char OFF_LAND = ' ';

// The standard rules, unless a variant changes them.
struct Rules {
    bool is_columbia = false;  // whether the base is columbia-2016
    int side = 50;
    int rejections = 3;  // this many end the game
    int pond_bonus = 2;
    int field_bonus = 2;
    bool ring_road = true;  // whether the road round the land serves buildings on the edge
};

struct Move {
    std::string action;  // "place" or "reject"
    Cells cells{};       // the building, on the land
    Cells road{};
    Cells water{};
    Cells park{};
    std::string note{};  // shown in the log and the replay
};

// A building to place.
struct Request {
    std::string shape;             // its name, such as "Lm" or "3x4"
    bool is_factory;               // if not, it is a residence
    std::vector<Cells> rotations;  // its orientations, each sorted and at the origin

    Request(std::string name, bool factory, Cells cells) : shape(name), is_factory(factory) {
        while (!contains(rotations, cells)) {
            rotations.push_back(cells);
            for (Cell& cell : cells) cell = {cell.col, -cell.row};
            cells = at_origin(cells);
        }
    }
};

// The 18 residences, then the 25 factories.
inline const std::vector<Request> REQUESTS = [] {
    // Each residence's name, then its rows.
    std::istringstream pentominoes(
        "F .##/##./.#.   Fm ##./.##/.#.  I #/#/#/#/#    L #./#./#./##   Lm .#/.#/.#/## "
        "N .#/.#/##/#.   Nm #./#./##/.#  P ##/##/#.     Pm ##/##/.#     T ###/.#./.#. "
        "U #.#/###       V #../#../###   W #../##./.##  X .#./###/.#.   Y .#/##/.#/.# "
        "Ym #./##/#./#.  Z ##./.#./.##   Zm .##/.#./##.");
    std::vector<Request> requests;
    for (std::string name, rows; pentominoes >> name >> rows;) {
        Cells cells;
        Cell cell{0, 0};
        for (char mark : rows) {
            if (mark == '#') cells.push_back(cell);
            cell = mark == '/' ? Cell{cell.row + 1, 0} : Cell{cell.row, cell.col + 1};
        }
        requests.emplace_back(name, false, cells);
    }
    for (int rows = 1; rows <= 5; rows++) {
        for (int cols = 1; cols <= 5; cols++) {
            Cells cells;
            for (int n = 0; n < rows * cols; n++) cells.push_back({n / cols, n % cols});
            requests.emplace_back(std::to_string(rows) + 'x' + std::to_string(cols), true, cells);
        }
    }
    return requests;
}();

inline const Request* request_named(const std::string& shape) {
    for (const Request& request : REQUESTS) {
        if (request.shape == shape) return &request;
    }
    throw std::invalid_argument("no building is named " + shape);
}

class State {
public:
    Rules rules;
    const Request* request;  // one of REQUESTS
    std::string board;       // row after row of . R F # (road) W P; read it with `at`
    int score = 0;
    int rejections = 0;

    // A new game, to play without the referee.
    State(Rules game_rules, const Request* first)
        : rules(game_rules), request(first), board(rules.side * rules.side, EMPTY) {}

    // What tells the states of a game apart, so that they can go in a std::set or std::map.
    auto key() const { return std::tie(score, rejections, request->shape, board); }
    bool operator==(const State& other) const { return key() == other.key(); }
    bool operator<(const State& other) const { return key() < other.key(); }

    bool is_over() const { return rejections >= rules.rejections; }

    // What a cell holds, or OFF_LAND.
    char at(Cell cell) const { return depth(cell) < 0 ? OFF_LAND : board[index(cell)]; }

    // Row by row, from the top left.
    Cells empty_cells() const { return holding(EMPTY).cells(); }

    // Whether any of the cells is beside one that holds `symbol`.
    bool touches(const Cells& cells, char symbol) const {
        for (Cell cell : cells) {
            for (Cell other : neighbours(cell)) {
                if (at(other) == symbol) return true;
            }
        }
        return false;
    }

    bool is_pond(Cell cell) const { return is_in_group(cell, WATER); }
    bool is_field(Cell cell) const { return is_in_group(cell, PARK); }

    // Every legal place for the request, each with its shortest road and no water or park.
    std::vector<Move> placements() const { return placements(empty_cells()); }

    // The first `limit` of those whose building has its first cell on a spot, in the spots' order.
    std::vector<Move> placements(const Cells& spots, std::size_t limit = SIZE_MAX) const {
        std::vector<Move> moves;
        if (is_over()) return moves;
        const std::vector<Rotation> rotations = fit_rotations();
        std::size_t most = 0;
        for (const Rotation& rotation : rotations) most += rotation.fits.size();
        moves.reserve(std::min({most, limit, spots.size() * rotations.size()}));
        const Roads* found = nullptr;  // until a building needs a new road
        for (Cell spot : spots) {
            for (const Rotation& rotation : rotations) {
                if (moves.size() == limit) return moves;
                if (!rotation.fits.has(spot)) continue;
                Cells cells = rotation.cells;
                for (Cell& cell : cells) cell = {spot.row + cell.row, spot.col + cell.col};
                Cells road;
                if (!rotation.has_road.has(spot)) {
                    if (!found) found = &roads();
                    road = found->shortest(spot, rotation.border);
                    if (runs_under(road, cells)) road = find_roads(cells).shortest_to(cells);
                    if (road.empty()) continue;
                }
                moves.push_back({"place", std::move(cells), std::move(road)});
            }
        }
        return moves;
    }

    // The fewest new road cells that serve a building not yet placed, if any do.
    std::optional<Cells> shortest_road(const Cells& building) const {
        if (has_road(building)) return Cells{};
        Cells road = roads().shortest_to(building);
        if (runs_under(road, building)) road = find_roads(building).shortest_to(building);
        if (road.empty()) return std::nullopt;
        return road;
    }

    // The name of the first rule that the move breaks, if it breaks one.
    std::optional<std::string> broken_rule(const Move& move) const {
        if (is_over()) return "game_over";
        if (move.action == "reject") return std::nullopt;
        if (!contains(request->rotations, at_origin(move.cells))) return "wrong_shape";
        Cells named;
        for (const Cells* cells : {&move.cells, &move.road, &move.water, &move.park}) {
            named.insert(named.end(), cells->begin(), cells->end());
        }
        if (any_cell(named, [&](Cell cell) { return at(cell) == OFF_LAND; })) {
            return "out_of_bounds";
        }
        const std::set<Cell> distinct(named.begin(), named.end());
        if (!is_empty(named) || distinct.size() < named.size()) return "occupied";
        auto is_laid = [&](Cell cell) { return contains(move.road, cell); };
        if (flood(joined_to_roads(move.road), is_laid).size() < move.road.size()) {
            return "road_disconnected";
        }
        if (touches(move.cells, unwelcome())) return "factory_beside_residence";
        if (!has_road(move.cells) && !any_cell(border(move.cells), is_laid)) return "no_road";
        return std::nullopt;
    }

    // What the move would earn: 0 if it is illegal.
    int points(const Move& move) const { return broken_rule(move) ? 0 : play(move).score - score; }

    // The state after a legal move. The request stays the same until you imagine another.
    [[nodiscard]] State after(const Move& move) const {
        if (auto rule = broken_rule(move)) {
            throw std::invalid_argument("the move breaks the rule " + *rule);
        }
        return play(move);
    }

    // The same land with another request, such as request_named("3x4").
    [[nodiscard]] State imagine(const Request* next) const {
        State state = *this;
        state.request = next;
        return state;
    }

private:
    using Bits = land_search::Bits;
    using Roads = land_search::Roads;

    // One orientation of the request. A spot is where its first cell goes.
    struct Rotation {
        Cells cells;              // as steps from the spot
        std::vector<int> border;  // likewise, and numbered
        Bits fits;                // the spots where it is on empty land, and clashes with nothing
        Bits has_road;            // the spots where it needs no new road
    };

    int index(Cell cell) const { return cell.row * rules.side + cell.col; }

    // How far a cell is from the edge: 0 on the outermost ring.
    int depth(Cell cell) const {
        return std::min({cell.row, cell.col, rules.side - 1 - cell.row, rules.side - 1 - cell.col});
    }

    bool is_empty(const Cells& cells) const {
        return !any_cell(cells, [&](Cell cell) { return at(cell) != EMPTY; });
    }

    bool is_in_group(Cell start, char symbol) const {
        auto holds = [&](Cell cell) { return at(cell) == symbol; };
        return holds(start) && flood({start}, holds).size() >= 4;
    }

    // The kind of building that the request may not stand beside.
    char unwelcome() const { return request->is_factory ? RESIDENCE : FACTORY; }

    // How many of the outermost rings the road round the land serves.
    int served_rings() const { return !rules.ring_road ? 0 : rules.is_columbia ? 2 : 1; }

    bool has_road(const Cells& building) const {
        auto is_served = [&](Cell cell) { return depth(cell) < served_rings(); };
        return (rules.ring_road && any_cell(building, is_served)) || touches(building, ROAD);
    }

    // Those of the cells that are on the outermost ring or beside a road.
    Cells joined_to_roads(const Cells& cells) const {
        Cells joined;
        for (Cell cell : cells) {
            if (depth(cell) == 0 || touches({cell}, ROAD)) joined.push_back(cell);
        }
        return joined;
    }

    Bits holding(char symbol) const { return Bits::holding(board, rules.side, symbol); }

    // Tries each orientation on every spot at once.
    std::vector<Rotation> fit_rotations() const {
        const Bits allowed = holding(EMPTY).without(holding(unwelcome()).beside());
        const Bits served = holding(ROAD).beside() | Bits::edge(rules.side, served_rings());
        std::vector<Rotation> rotations;
        for (Cells cells : request->rotations) {
            const Cell first = cells[0];
            for (Cell& cell : cells) cell = {cell.row - first.row, cell.col - first.col};
            rotations.push_back({cells, Roads::numbered(border(cells)),
                                 allowed.reached_by_all(cells), served.reached_by_any(cells)});
        }
        return rotations;
    }

    Roads find_roads(const Cells& avoid) const {
        Bits free = holding(EMPTY);
        for (Cell cell : avoid) free.remove(cell);
        return Roads(holding(ROAD).beside() | Bits::edge(rules.side, 1), free);
    }

    // The last search is kept beside its board, and not in the state, as you may change `board`.
    const Roads& roads() const {
        static thread_local char searched[Bits::MAX_SIDE * Bits::MAX_SIDE + 1];
        static thread_local std::optional<Roads> found;
        if (searched != board) {
            found = find_roads({});
            searched[board.copy(searched, sizeof searched - 1)] = '\0';
        }
        return *found;
    }

    // A shortest road can run under its building only by beginning there, on the outermost ring.
    bool runs_under(const Cells& road, const Cells& building) const {
        return !rules.ring_road && !road.empty() && contains(building, road[0]);
    }

    State play(const Move& move) const {
        State next = *this;
        if (move.action == "reject") {
            next.rejections++;
            return next;
        }
        const char building = request->is_factory ? FACTORY : RESIDENCE;
        for (Cell cell : move.cells) next.board[index(cell)] = building;
        for (Cell cell : move.road) next.board[index(cell)] = ROAD;
        for (Cell cell : move.water) next.board[index(cell)] = WATER;
        for (Cell cell : move.park) next.board[index(cell)] = PARK;
        next.score += static_cast<int>(move.cells.size());
        if (!request->is_factory || rules.is_columbia) {
            const Cells around = border(move.cells);
            const bool pond = any_cell(around, [&](Cell cell) { return next.is_pond(cell); });
            const bool field = any_cell(around, [&](Cell cell) { return next.is_field(cell); });
            next.score += (pond ? rules.pond_bonus : 0) + (field ? rules.field_bonus : 0);
        }
        return next;
    }
};
