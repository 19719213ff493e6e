// A bot for {game}. Change choose_move; the game's README says what a move must hold.

#include "game.hpp"

// Plays the first of the turn's `moves`, if the game lists them.
Json choose_move(const Turn& turn) {
    const Json& first = turn.view["moves"][0];
    if (first.kind == Json::Kind::Object) return first;
    std::cout << "choose_move has no move for this turn: " << turn.view << '\n';
    return Json::object({});
}

int main() { return play(choose_move); }
