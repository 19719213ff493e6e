// Enough JSON for the protocol.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

// A JSON value. A member that is missing reads as null.
struct Json {
    bool is_null = true;
    std::string text;                // a string, or a number or boolean as it was written
    std::vector<Json> items;         // a list's items, or an object's values
    std::vector<std::string> names;  // an object's names

    const Json& operator[](const std::string& name) const {
        static const Json missing;
        for (std::size_t n = 0; n < names.size(); n++) {
            if (names[n] == name) return items[n];
        }
        return missing;
    }

    long long as_long() const { return std::stoll(text); }
    int as_int() const { return std::stoi(text); }
    int int_or(int missing) const { return is_null ? missing : as_int(); }

    // A list of strings, as one.
    std::string joined() const {
        std::string all;
        for (const Json& item : items) all += item.text;
        return all;
    }
};

class JsonParser {
public:
    explicit JsonParser(const std::string& line) : line(line) {}

    Json value() {
        Json json;
        json.is_null = false;
        if (take('{')) {
            for (; !take('}'); take(',')) {
                json.names.push_back(value().text);
                take(':');
                json.items.push_back(value());
            }
        } else if (take('[')) {
            for (; !take(']'); take(',')) json.items.push_back(value());
        } else if (take('"')) {
            for (char c = line.at(at++); c != '"'; c = line.at(at++)) {
                json.text += c == '\\' ? escaped() : c;
            }
        } else {
            std::size_t start = at;
            at = line.find_first_of(",]} \t\r", at + 1);
            json.text = line.substr(start, at - start);
            if (json.text == "null") return Json();
        }
        return json;
    }

private:
    const std::string& line;
    std::size_t at = 0;

    bool take(char wanted) {
        at = line.find_first_not_of(" \t\r", at);
        if (line.at(at) != wanted) return false;
        at++;
        return true;
    }

    // An escape beyond ASCII reads as '?': nothing that a move depends on has one.
    char escaped() {
        char c = line.at(at++);
        if (c == 'u') {
            int code = std::stoi(line.substr(at, 4), nullptr, 16);
            at += 4;
            return code < 128 ? static_cast<char>(code) : '?';
        }
        std::size_t control = std::string("bfnrt").find(c);
        return control == std::string::npos ? c : "\b\f\n\r\t"[control];
    }
};

// The text as a JSON string, quotes included.
inline std::string json_quote(const std::string& text) {
    std::string quoted = "\"";
    for (char c : text) {
        if (static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\') {
            char escape[7];
            std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(c));
            quoted += escape;
        } else {
            quoted += c;
        }
    }
    return quoted + '"';
}
