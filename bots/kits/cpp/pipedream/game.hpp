// Reads Pipe Dream's turns, and sends its moves.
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

inline Side read_side(const std::string& name) {
    if (name == "up") return Side::Up;
    if (name == "down") return Side::Down;
    return name == "left" ? Side::Left : Side::Right;
}

inline State read_state(const Json& start, const Json& turn) {
    const Json& parameters = start["parameters"];
    Rules rules;
    rules.first_flow = parameters["first_flow"].int_or(rules.first_flow);
    rules.flow_period = parameters["flow_period"].int_or(rules.flow_period);
    rules.entry_points = parameters["entry_points"].int_or(rules.entry_points);
    rules.crossing_bonus = parameters["crossing_bonus"].int_or(rules.crossing_bonus);
    rules.destroy_cost = parameters["destroy_cost"].int_or(rules.destroy_cost);
    const Json& ooze = turn["ooze"];
    State state(rules, turn["queue"].joined());
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            state.board[y][x] = turn["board"].items[y].text[x];
            state.flooded[y][x] = turn["flooded"].items[y].text[x];
        }
    }
    state.ooze = {ooze["x"].as_int(), ooze["y"].as_int(), read_side(ooze["from"].text)};
    state.ooze_in = ooze["in"].as_int();
    state.time = turn["time"].as_int();
    state.score = turn["score"].as_int();
    return state;
}

inline std::string to_json(const Move& move) {
    return "{\"action\":" + json_quote(move.action) + ",\"x\":" + std::to_string(move.x) +
           ",\"y\":" + std::to_string(move.y) +
           (move.note.empty() ? "" : ",\"note\":" + json_quote(move.note)) + '}';
}

inline std::string to_json(const AnnotatedMove& answer) {
    return answer.added_to(to_json(answer.move));
}

template <typename ChooseMove>
int play(ChooseMove choose_move) {
    return protocol::serve("pipedream", [&](const Json& start, const Json& turn) {
        const Turn asked{protocol::read_status(start, turn), read_state(start, turn)};
        return to_json(choose_move(asked));
    });
}
