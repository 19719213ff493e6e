// Reads the game's turns, and sends its moves.
#pragma once

#include "protocol.hpp"

struct Turn {
    Status status;
    const Json& view;        // the fields that the game shows you, and the score
    const Json& parameters;  // the game's settings, which a variant may change
};

template <typename ChooseMove>
int play(ChooseMove choose_move) {
    return protocol::serve("{game}", [&](const Json& start, const Json& turn) {
        const Turn asked{protocol::read_status(start, turn), turn, start["parameters"]};
        return Json(choose_move(asked)).written();
    });
}
