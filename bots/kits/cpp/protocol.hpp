// The talk with the referee. Including this sends std::cout and printf to stderr.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <optional>
#include <string>

#include "json.hpp"

// What a turn says in every game.
struct Status {
    int turn;
    int score;
    std::optional<long long> time_left_ms;  // none if there is no limit
    std::string error;                      // why the last move was refused, if it was
    std::string rules;
    long long bot_seed;  // seed your random choices with it, and a game can be repeated
};

namespace protocol {

inline std::FILE* take_stdout() {
    std::FILE* stream = fdopen(dup(STDOUT_FILENO), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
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
            turn["score"].as_int(),
            time_left.is_null ? std::nullopt : std::optional(time_left.as_long()),
            turn["error"]["message"].text,
            start["rules"].text,
            start["bot_seed"].as_long()};
}

// Plays one game, calling `answer` on each turn. Returns the exit status.
template <typename Answer>
int serve(const std::string& game, Answer answer) {
    Json start;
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
            send(R"({"action":"ready"})");
        } else if (type == "turn") {
            send(answer(read_status(start, message), message));
        } else if (type == "end") {
            break;
        }
    }
    return 0;
}

}  // namespace protocol
