// Prints how many placements the first turn has, and the least CPU seconds that listing took.

#include <ctime>

#include "game.hpp"

int main() {
    std::string start, turn;
    std::getline(std::getline(std::cin, start), turn);
    const State state = read_state(JsonParser(start).value(), JsonParser(turn).value());
    const State other = state.after(state.placements()[0]);
    std::size_t count = 0;
    double least = 1e9;
    for (int round = 0; round < 50; round++) {
        // The kit keeps its last road search, and this makes it search again.
        other.shortest_road({{25, 25}});
        const std::clock_t began = std::clock();
        count = state.placements().size();
        least = std::min(least, static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC);
    }
    std::cerr << count << ' ' << least << '\n';
}
