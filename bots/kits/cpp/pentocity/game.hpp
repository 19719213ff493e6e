// Reads Pentocity's turns, and sends its moves.
#pragma once

#include <string>

#include "protocol.hpp"
#include "rules.hpp"

struct Turn {
    Status status;
    State state;
};

// Return this in place of a Move, to add metrics and marks.
using AnnotatedMove = protocol::Annotated<Move>;

inline State read_state(const Json& start, const Json& turn) {
    const Json& parameters = start["parameters"];
    const std::string& name = start["rules"].text;
    Rules rules;
    rules.is_columbia = name.substr(0, name.find(':')) == "columbia-2016";
    rules.side = parameters["side"].int_or(rules.side);
    rules.rejections = parameters["rejections"].int_or(rules.rejections);
    rules.pond_bonus = parameters["pond_bonus"].int_or(rules.pond_bonus);
    rules.field_bonus = parameters["field_bonus"].int_or(rules.field_bonus);
    rules.ring_road = parameters["ring_road"].text != "false";
    State state(rules, request_named(turn["request"]["shape"].text));
    state.board = turn["board"].joined();
    state.score = turn["score"].as_int();
    state.rejections = turn["rejections"].as_int();
    return state;
}

inline std::string to_json(const Cells& cells) {
    std::string list;
    for (Cell cell : cells) {
        list += list.empty() ? "[" : ",[";
        list += std::to_string(cell.row) + ',' + std::to_string(cell.col) + ']';
    }
    return '[' + list + ']';
}

inline std::string to_json(const Move& move) {
    return "{\"action\":" + json_quote(move.action) + ",\"cells\":" + to_json(move.cells) +
           ",\"road\":" + to_json(move.road) + ",\"water\":" + to_json(move.water) +
           ",\"park\":" + to_json(move.park) +
           (move.note.empty() ? "" : ",\"note\":" + json_quote(move.note)) + '}';
}

inline std::string to_json(const AnnotatedMove& answer) {
    return answer.added_to(to_json(answer.move));
}

template <typename ChooseMove>
int play(ChooseMove choose_move) {
    return protocol::serve("pentocity", [&](const Json& start, const Json& turn) {
        const Turn asked{protocol::read_status(start, turn), read_state(start, turn)};
        return to_json(choose_move(asked));
    });
}
