// Cells, sets of cells as rows of bits, and the search for roads.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <set>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

// A position, from {0, 0} at the top left.
struct Cell {
    int row;
    int col;

    bool operator==(Cell other) const { return row == other.row && col == other.col; }
    bool operator!=(Cell other) const { return !(*this == other); }
    bool operator<(Cell other) const { return std::tie(row, col) < std::tie(other.row, other.col); }
};

using Cells = std::vector<Cell>;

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

// In a namespace, so that your own code may use these names.
namespace land_search {

// A set of cells. Each row is one word, in which bit n stands for column n.
class Bits {
public:
    static constexpr int MAX_SIDE = 62;

    // The cells of a board, given row after row, that hold the symbol.
    static Bits holding(const std::string& board, int side, char symbol) {
        if (side > MAX_SIDE) throw std::invalid_argument("the land's side may be at most 62");
        Bits bits;
        for (int row = 0; row < side; row++) {
            std::uint64_t word = 0;
            for (int col = side - 1; col >= 0; col--) {
                word = word * 2 + (board[row * side + col] == symbol);
            }
            bits.rows[row] = word;
        }
        return bits;
    }

    // The outermost `rings` rings of the land.
    static Bits edge(int side, int rings) {
        Bits bits;
        for (int ring = 0; ring < rings; ring++) {
            const int last = side - 1 - ring;
            for (int n = 0; n < side; n++) {
                for (Cell cell : {Cell{ring, n}, {last, n}, {n, ring}, {n, last}}) bits.add(cell);
            }
        }
        return bits;
    }

    static bool can_hold(Cell cell) {
        return std::max<unsigned>(cell.row, cell.col) < MAX_SIDE;  // a negative number wraps round
    }

    bool has(Cell cell) const { return can_hold(cell) && (rows[cell.row] >> cell.col & 1); }

    void add(Cell cell) {
        if (can_hold(cell)) rows[cell.row] |= std::uint64_t{1} << cell.col;
    }

    void remove(Cell cell) {
        if (can_hold(cell)) rows[cell.row] &= ~(std::uint64_t{1} << cell.col);
    }

    std::size_t size() const {
        std::size_t count = 0;
        for (std::uint64_t word : rows) count += std::bitset<64>(word).count();
        return count;
    }

    // Row by row, from the top left.
    Cells cells() const {
        Cells all(size());
        auto next = all.begin();
        for (int row = 0; row < MAX_SIDE; row++) {
            int col = 0;
            for (std::uint64_t rest = rows[row]; rest != 0; rest >>= 1, col++) {
                if (rest & 1) *next++ = {row, col};
            }
        }
        return all;
    }

    Bits operator|(Bits other) const {
        for (int row = 0; row < MAX_SIDE; row++) other.rows[row] |= rows[row];
        return other;
    }

    Bits without(Bits other) const {
        for (int row = 0; row < MAX_SIDE; row++) other.rows[row] = rows[row] & ~other.rows[row];
        return other;
    }

    // The cells from which any of the steps lands in this set.
    Bits reached_by_any(const Cells& steps) const {
        Bits from;
        for (Cell step : steps) {
            for (int row = 0; row < MAX_SIDE; row++) from.rows[row] |= row_reached_by(step, row);
        }
        return from;
    }

    // The cells of this set from which all of the steps land in it too.
    Bits reached_by_all(const Cells& steps) const {
        Bits from = *this;
        for (Cell step : steps) {
            for (int row = 0; row < MAX_SIDE; row++) from.rows[row] &= row_reached_by(step, row);
        }
        return from;
    }

    // The cells that are beside one of these.
    Bits beside() const { return reached_by_any(border({{0, 0}})); }

private:
    std::array<std::uint64_t, MAX_SIDE> rows{};

    std::uint64_t row_reached_by(Cell step, int row) const {
        const std::uint64_t word = can_hold({row + step.row, 0}) ? rows[row + step.row] : 0;
        return step.col < 0 ? word << -step.col : word >> step.col;
    }
};

// The shortest new road to every free cell, by one breadth-first search.
// Cells are numbered row by row, inside a margin that is not land. A step from one cell to another
// is then the same number everywhere, and a step off the land ends in the margin.
class Roads {
public:
    // A road begins on one of `starts`, and runs over `free` cells.
    Roads(const Bits& starts, const Bits& free) {
        lengths.fill(NOT_FREE);
        std::vector<int> queue;
        queue.reserve(lengths.size());
        for (Cell cell : free.cells()) {
            lengths[number(cell)] = starts.has(cell) ? 1 : UNREACHED;
            if (starts.has(cell)) queue.push_back(number(cell));
        }
        for (std::size_t n = 0; n < queue.size(); n++) {
            const int from = queue[n];
            for (int to : {from - WIDTH, from - 1, from + 1, from + WIDTH}) {
                if (lengths[to] != UNREACHED) continue;
                lengths[to] = lengths[from] + 1;
                previous[to] = from;
                queue.push_back(to);
            }
        }
    }

    // What to add to a cell's number to take each of the steps.
    static std::vector<int> numbered(const Cells& steps) {
        std::vector<int> numbers;
        for (Cell step : steps) numbers.push_back(step.row * WIDTH + step.col);
        return numbers;
    }

    // The shortest road that ends one of the steps away from `origin`, or no cells if there is
    // none. The first step wins a tie.
    Cells shortest(Cell origin, const std::vector<int>& steps) const {
        int end = 0, least = UNREACHED;
        for (int step : steps) {
            const int to = number(origin) + step;
            end = lengths[to] < least ? to : end;
            least = std::min<int>(least, lengths[to]);
        }
        Cells road(least == UNREACHED ? 0 : least);
        for (auto cell = road.rbegin(); cell != road.rend(); ++cell, end = previous[end]) {
            *cell = {end / WIDTH - 1, end % WIDTH - 1};
        }
        return road;
    }

    // The same for a road that ends beside a building, which may be partly off the land.
    Cells shortest_to(const Cells& building) const {
        Cells ends;
        for (Cell cell : border(building)) {
            if (Bits::can_hold(cell)) ends.push_back(cell);
        }
        return shortest({0, 0}, numbered(ends));
    }

private:
    static constexpr int WIDTH = Bits::MAX_SIDE + 2;
    static constexpr int UNREACHED = 0xFFFE, NOT_FREE = 0xFFFF;  // both are longer than any road

    std::array<std::uint16_t, WIDTH * WIDTH> lengths;     // of the road that ends on each cell
    std::array<std::uint16_t, WIDTH * WIDTH> previous{};  // the cell before it on that road

    static int number(Cell cell) { return (cell.row + 1) * WIDTH + cell.col + 1; }
};

}  // namespace land_search
