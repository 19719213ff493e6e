// The talk with the referee. Including this sends std::cout and printf to stderr.
#pragma once

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <cstdio>
#include <iostream>
#include <optional>
#include <string>

#include "json.hpp"

// What a turn says in every game.
struct Status {
    int turn;  // 1 when a game begins; under --reuse, this process then plays another
    std::optional<long long> time_left_ms;  // none if there is no limit
    std::string error;                      // why the last move was refused, if it was
    long long bot_seed;  // seed your random choices with it, and a game can be repeated
};

namespace protocol {

// Keeps the real stdout for the referee, and points the usual one at stderr.
inline std::FILE* take_stdout() {
    std::FILE* stream = fdopen(dup(1), "w");
    dup2(2, 1);
    std::fflush(stdout);
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    return stream;
}

inline std::FILE* const referee = take_stdout();

inline void send(const std::string& line) {
    std::fprintf(referee, "%s\n", line.c_str());
    std::fflush(referee);
}

inline Status read_status(const Json& start, const Json& turn) {
    const Json& time_left = turn["time_left_ms"];
    return {turn["turn"].as_int(),
            time_left.is_null ? std::nullopt : std::optional(time_left.as_long()),
            turn["error"]["message"].text, start["bot_seed"].as_long()};
}

// A move's note, metrics and marks as members of a JSON object, each after a comma.
template <typename Move>
std::string thoughts(const Move& move) {
    std::string members;
    if (!move.note.empty()) members += ",\"note\":" + json_quote(move.note);
    if (!move.metrics.empty()) members += ",\"metrics\":" + Json(move.metrics).written();
    std::vector<Json> marks;
    for (const auto& mark : move.marks) {
        std::vector<Json> cells;
        for (auto cell : mark.cells) cells.push_back(Json::list({cell.row, cell.col}));
        marks.push_back(Json::object({{"cells", cells}}));
        if (!mark.color.empty()) marks.back().set("color", mark.color);
        if (!mark.label.empty()) marks.back().set("label", mark.label);
    }
    return marks.empty() ? members : members + ",\"marks\":" + Json(marks).written();
}

// Plays until the referee is done, calling `answer(start, turn)` on each turn.
// Returns the exit status.
template <typename Answer>
int serve(const std::string& game, Answer answer) {
    Json start;
    bool is_reused = false;
    for (std::string line; std::getline(std::cin, line);) {
        if (line.find('{') == std::string::npos) continue;
        const Json message = JsonParser(line).value();
        const std::string type = message["type"].text;
        if (type == "start") {
            start = message;
            if (start["game"].text != game) {
                std::cerr << "this bot plays " << game << ", but the game is " << start["game"].text
                          << '\n';
                return 1;
            }
            is_reused = start["reuse"].text == "true";
            send(is_reused ? R"({"action":"ready","reuse":true})" : R"({"action":"ready"})");
        } else if (type == "turn") {
            send(answer(start, message));
        } else if (type == "end" && !is_reused) {
            break;
        }
    }
    return 0;
}

}  // namespace protocol
