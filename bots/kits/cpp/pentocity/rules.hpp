// The rules of Pentocity. `after` and `imagine` leave a State as it is, and return a new one.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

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

// A position, from {0, 0} at the top left.
struct Cell {
    int row;
    int col;

    bool operator==(Cell other) const { return row == other.row && col == other.col; }
    bool operator!=(Cell other) const { return !(*this == other); }
    bool operator<(Cell other) const { return std::tie(row, col) < std::tie(other.row, other.col); }
};

using Cells = std::vector<Cell>;

struct Move {
    // Cells to draw on the replay's board.
    struct Mark {
        Cells cells;
        std::string color{};  // such as "red" or "#d33"
        std::string label{};
    };

    std::string action;  // "place" or "reject"
    Cells cells{};       // the building, on the land
    Cells road{};
    Cells water{};
    Cells park{};
    std::string note{};  // shown in the log and the replay
    std::map<std::string, double> metrics{};  // charted in the replay
    std::vector<Mark> marks{};
};

template <typename Item>
bool contains(const std::vector<Item>& items, const Item& item) {
    return std::find(items.begin(), items.end(), item) != items.end();
}

template <typename Test>
bool any_cell(const Cells& cells, Test test) {
    return std::any_of(cells.begin(), cells.end(), test);
}

inline std::array<Cell, 4> neighbours(Cell cell) {
    auto [row, col] = cell;
    return {{{row - 1, col}, {row, col - 1}, {row, col + 1}, {row + 1, col}}};
}

// The cells beside a group, each once. Some may be off the land.
inline Cells border(const Cells& cells) {
    Cells around;
    for (Cell cell : cells) {
        for (Cell other : neighbours(cell)) {
            if (!contains(cells, other) && !contains(around, other)) around.push_back(other);
        }
    }
    return around;
}

// The starts, and all that joins them through cells that belong.
template <typename Test>
Cells flood(Cells starts, Test belongs) {
    std::set<Cell> seen(starts.begin(), starts.end());
    for (std::size_t n = 0; n < starts.size(); n++) {
        for (Cell step : neighbours(starts[n])) {
            if (belongs(step) && seen.insert(step).second) starts.push_back(step);
        }
    }
    return starts;
}

// The cells in order, moved so that their box starts at {0, 0}.
inline Cells at_origin(Cells cells) {
    std::sort(cells.begin(), cells.end());
    Cell corner = cells.empty() ? Cell{0, 0} : cells[0];
    for (Cell cell : cells) corner.col = std::min(corner.col, cell.col);
    for (Cell& cell : cells) cell = {cell.row - corner.row, cell.col - corner.col};
    return cells;
}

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
    Cells empty_cells() const {
        Cells cells;
        for (int n = 0; n < rules.side * rules.side; n++) {
            if (board[n] == EMPTY) cells.push_back({n / rules.side, n % rules.side});
        }
        return cells;
    }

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
        const Roads roads = find_roads({});
        for (Cell spot : spots) {
            for (Cells cells : request->rotations) {
                if (is_over() || moves.size() == limit) return moves;
                const Cell corner{spot.row - cells[0].row, spot.col - cells[0].col};
                for (Cell& cell : cells) cell = {corner.row + cell.row, corner.col + cell.col};
                if (!is_empty(cells) || clashes(cells)) continue;
                if (auto road = road_for(cells, roads)) moves.push_back({"place", cells, *road});
            }
        }
        return moves;
    }

    // The fewest new road cells that serve a building not yet placed, if any do.
    std::optional<Cells> shortest_road(const Cells& building) const {
        return has_road(building) ? Cells{} : shortest_to(building, find_roads(building));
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
        if (clashes(move.cells)) return "factory_beside_residence";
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
    using Roads = std::vector<Cells>;  // the shortest new road to each cell; empty if it has none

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

    // Whether the request, built here, would put a factory beside a residence.
    bool clashes(const Cells& building) const {
        return touches(building, request->is_factory ? RESIDENCE : FACTORY);
    }

    bool has_road(const Cells& building) const {
        auto is_on_edge = [&](Cell cell) { return depth(cell) <= (rules.is_columbia ? 1 : 0); };
        return (rules.ring_road && any_cell(building, is_on_edge)) || touches(building, ROAD);
    }

    // Those of the cells that are on the outermost ring or beside a road.
    Cells joined_to_roads(const Cells& cells) const {
        Cells joined;
        for (Cell cell : cells) {
            if (depth(cell) == 0 || touches({cell}, ROAD)) joined.push_back(cell);
        }
        return joined;
    }

    // A breadth-first search from the roads and the ring, over empty cells.
    Roads find_roads(const Cells& avoid) const {
        Roads roads(board.size());
        Cells frontier;
        auto reach = [&](Cell cell, const Cells& road) {
            if (at(cell) != EMPTY || !roads[index(cell)].empty() || contains(avoid, cell)) return;
            roads[index(cell)] = road;
            roads[index(cell)].push_back(cell);
            frontier.push_back(cell);
        };
        for (Cell cell : joined_to_roads(empty_cells())) reach(cell, {});
        for (std::size_t n = 0; n < frontier.size(); n++) {
            for (Cell step : neighbours(frontier[n])) reach(step, roads[index(frontier[n])]);
        }
        return roads;
    }

    std::optional<Cells> shortest_to(const Cells& building, const Roads& roads) const {
        std::optional<Cells> best;
        for (Cell cell : border(building)) {
            if (at(cell) != EMPTY || roads[index(cell)].empty()) continue;
            if (!best || roads[index(cell)].size() < best->size()) best = roads[index(cell)];
        }
        return best;
    }

    // One search serves nearly every building. It is redone if its road crosses this one.
    std::optional<Cells> road_for(const Cells& building, const Roads& roads) const {
        auto road = has_road(building) ? Cells{} : shortest_to(building, roads);
        auto is_inside = [&](Cell cell) { return contains(building, cell); };
        return road && any_cell(*road, is_inside) ? shortest_road(building) : road;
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
