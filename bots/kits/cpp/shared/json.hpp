// Reads and writes JSON.
#pragma once

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <ostream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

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

// A JSON value. A member or an item that is missing reads as null.
struct Json {
    // A Word is null, a number or a boolean.
    enum class Kind { Word, String, List, Object };

    Kind kind = Kind::Word;
    bool is_null = true;
    std::string text;                // a string in UTF-8, or a number or boolean as it was written
    std::vector<Json> items;         // a list's items, or an object's values
    std::vector<std::string> names;  // an object's names

    Json() = default;
    explicit Json(Kind of_kind) : kind(of_kind), is_null(false) {}
    Json(std::string string) : kind(Kind::String), is_null(false), text(std::move(string)) {}
    Json(const char* string) : Json(std::string(string)) {}
    Json(char letter) : Json(std::string(1, letter)) {}

    // A number or a boolean. JSON has no NaN and no infinity, so those become null.
    template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
    Json(Number number) {
        if constexpr (std::is_same_v<Number, bool>) {
            text = number ? "true" : "false";
        } else if constexpr (std::is_integral_v<Number>) {
            text = std::to_string(number);
        } else {
            text = digits_of(static_cast<double>(number));
        }
        is_null = text.empty();
    }

    template <typename Item>
    Json(const std::vector<Item>& list) : Json(Kind::List) {
        for (const Item& item : list) items.emplace_back(item);
    }

    template <typename Item, std::size_t LENGTH>
    Json(const std::array<Item, LENGTH>& list) : Json(Kind::List) {
        for (const Item& item : list) items.emplace_back(item);
    }

    template <typename Value>
    Json(const std::map<std::string, Value>& members) : Json(Kind::Object) {
        for (const auto& [name, value] : members) set(name, value);
    }

    // Json::list({2, 3})
    static Json list(std::initializer_list<Json> values) { return std::vector<Json>(values); }

    // Json::object({{"action", "place"}, {"column", 3}})
    static Json object(std::initializer_list<std::pair<std::string, Json>> members) {
        Json json(Kind::Object);
        for (const auto& [name, value] : members) json.set(name, value);
        return json;
    }

    // Adds a member to an object, or changes the one that has this name.
    void set(const std::string& name, Json value) {
        if (kind != Kind::Object) *this = Json(Kind::Object);
        const std::size_t n = position(name);
        if (n == names.size()) {
            names.push_back(name);
            items.emplace_back();
        }
        items[n] = std::move(value);
    }

    const Json& operator[](const std::string& name) const {
        return (*this)[kind == Kind::Object ? position(name) : items.size()];
    }

    const Json& operator[](std::size_t n) const {
        static const Json missing;
        return n < items.size() ? items[n] : missing;
    }

    bool as_bool() const { return text == "true"; }
    double as_double() const { return is_null ? NAN : std::strtod(text.c_str(), nullptr); }
    long long as_long() const { return std::stoll(text); }
    int as_int() const { return std::stoi(text); }
    int int_or(int missing) const { return is_null ? missing : as_int(); }

    // A list of strings, as one.
    std::string joined() const {
        std::string all;
        for (const Json& item : items) all += item.text;
        return all;
    }

    // The value as a line of JSON.
    std::string written() const {
        if (kind == Kind::Word) return is_null ? "null" : text;
        if (kind == Kind::String) return json_quote(text);
        std::string inside;
        for (std::size_t n = 0; n < items.size(); n++) {
            if (n > 0) inside += ',';
            if (kind == Kind::Object) inside += json_quote(names[n]) + ':';
            inside += items[n].written();
        }
        return kind == Kind::Object ? '{' + inside + '}' : '[' + inside + ']';
    }

    friend std::ostream& operator<<(std::ostream& out, const Json& json) {
        return out << json.written();
    }

private:
    std::size_t position(const std::string& name) const {
        std::size_t n = 0;
        while (n < names.size() && names[n] != name) n++;
        return n;
    }

    // Empty for NaN and infinity. It looks at the digits because -ffast-math defeats std::isfinite.
    static std::string digits_of(double number) {
        char digits[32];
        std::snprintf(digits, sizeof digits, "%.15g", number);
        const bool is_exact = std::strtod(digits, nullptr) == number;
        if (!is_exact) std::snprintf(digits, sizeof digits, "%.17g", number);
        const std::string word = digits;
        return word.find_first_of("nN") == std::string::npos ? word : "";
    }
};

class JsonParser {
public:
    explicit JsonParser(const std::string& source) : line(source) {}

    Json value() {
        if (take('{')) {
            Json object(Json::Kind::Object);
            for (; take('"'); take(',')) {
                object.names.push_back(string());
                take(':');
                object.items.push_back(value());
            }
            take('}');
            return object;
        }
        if (take('[')) {
            Json list(Json::Kind::List);
            for (; !take(']'); take(',')) list.items.push_back(value());
            return list;
        }
        if (take('"')) return string();
        const std::size_t start = at++;
        while (line[at] > ' ' && line[at] != ',' && line[at] != ']' && line[at] != '}') at++;
        Json word(Json::Kind::Word);
        word.text.assign(line, start, at - start);
        if (word.text == "null") word = Json();
        return word;
    }

private:
    const std::string& line;
    std::size_t at = 0;

    bool take(char wanted) {
        while (line.at(at) == ' ' || line[at] == '\t' || line[at] == '\r') at++;
        if (line[at] != wanted) return false;
        at++;
        return true;
    }

    std::string string() {
        std::string text;
        for (;;) {
            const std::size_t plain = std::strcspn(&line.at(at), "\"\\");
            text.append(line, at, plain);
            at += plain;
            if (line.at(at++) == '"') return text;
            text += escaped();
        }
    }

    std::string escaped() {
        const char c = line.at(at++);
        if (c == 'u') return utf8(code_point());
        const std::size_t control = std::string("bfnrt").find(c);
        return {control == std::string::npos ? c : "\b\f\n\r\t"[control]};
    }

    // A character above 0xFFFF is written as two escapes.
    unsigned code_point() {
        const unsigned first = hex();
        if (first < 0xD800 || first > 0xDBFF || line.compare(at, 2, "\\u") != 0) return first;
        at += 2;
        return 0x10000 + ((first & 0x3FF) << 10) + (hex() & 0x3FF);
    }

    unsigned hex() {
        at += 4;
        return static_cast<unsigned>(std::stoi(line.substr(at - 4, 4), nullptr, 16));
    }

    // The first byte says how many more follow, and each of those holds six bits.
    static std::string utf8(unsigned code) {
        constexpr unsigned FIRST[] = {0x00, 0xC0, 0xE0, 0xF0};
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        std::string bytes{static_cast<char>(FIRST[more] | code >> 6 * more)};
        while (more-- > 0) bytes += static_cast<char>(0x80 | (code >> 6 * more & 0x3F));
        return bytes;
    }
};
