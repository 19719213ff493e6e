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
#include <utility>
#include <vector>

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

// False at the end of the input. std::getline would read std::cin one character at a time.
inline bool receive(std::string& line) {
    line.clear();
    for (char part[4096]; std::fgets(part, sizeof part, stdin);) {
        line += part;
        if (line.back() == '\n') break;
    }
    return !line.empty();
}

inline Status read_status(const Json& start, const Json& turn) {
    const Json& time_left = turn["time_left_ms"];
    return {turn["turn"].as_int(),
            time_left.is_null ? std::nullopt : std::optional(time_left.as_long()),
            turn["error"]["message"].text, start["bot_seed"].as_long()};
}

// A move with metrics and marks for the replay. They are not in Move, of which a search makes many.
template <typename Move>
class Annotated {
public:
    Move move;

    Annotated(Move chosen) : move(std::move(chosen)) {}

    // Adds a number to chart.
    Annotated& metric(const std::string& name, Json number) {
        metrics.set(name, std::move(number));
        return *this;
    }

    // Adds cells to draw, each {row, column}.
    template <typename Cell = std::pair<int, int>>
    Annotated& mark(const std::vector<Cell>& cells, const std::string& color = "",
                    const std::string& label = "") {
        std::vector<Json> pairs;
        for (auto [row, col] : cells) pairs.push_back(Json::list({row, col}));
        marks.push_back(Json::object({{"cells", pairs}}));
        if (!color.empty()) marks.back().set("color", color);
        if (!label.empty()) marks.back().set("label", label);
        return *this;
    }

    // A JSON object, with the metrics and marks as two more members.
    std::string added_to(std::string object) const {
        object.pop_back();
        if (!metrics.is_null) object += ",\"metrics\":" + metrics.written();
        if (!marks.empty()) object += ",\"marks\":" + Json(marks).written();
        return object + '}';
    }

private:
    Json metrics;
    std::vector<Json> marks;
};

// Plays until the referee is done, calling `answer(start, turn)` on each turn.
// Returns the exit status.
template <typename Answer>
int serve(const std::string& game, Answer answer) {
    Json start;
    bool is_reused = false;
    for (std::string line; receive(line);) {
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
