// C++ values: strings, containers, overloads, defaults, exceptions and namespaces.
#pragma once

#include <array>
#include <chrono>
#include <complex>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

namespace values {

enum class Mode : std::uint8_t { Fast = 1, Safe = 200 };
enum Flag { Bold = 1, Italic = 2 };
constexpr int kDefault = 7;
inline constexpr std::string_view kName = "values";

inline std::string echo(const std::string &text) { return text; }
inline std::size_t view_size(std::string_view text) { return text.size(); }
/// @extbuild returns = "bytes"
inline std::string blob() { return std::string("\xff\0", 2); }
inline std::string not_text() { return "\xff"; }
inline std::filesystem::path parent(const std::filesystem::path &path) { return path.parent_path(); }
inline std::chrono::milliseconds doubled(std::chrono::milliseconds time) { return 2 * time; }
inline std::complex<double> conjugate(std::complex<double> z) { return std::conj(z); }
inline char32_t following(char32_t c) { return c + 1; }
inline Mode other(Mode mode) { return mode == Mode::Fast ? Mode::Safe : Mode::Fast; }

inline std::vector<double> floats(std::vector<double> items) { return items; }
inline std::vector<bool> bools(const std::vector<bool> &items) { return items; }
inline std::array<int, 3> triple(std::array<int, 3> items) { return items; }
inline std::set<std::string> unique(const std::set<std::string> &items) { return items; }
inline std::map<std::string, int> counts(const std::map<std::string, int> &items) { return items; }
using Nested = std::unordered_map<int, std::vector<std::pair<std::string, std::optional<double>>>>;
inline Nested nested(Nested items) { return items; }
inline std::tuple<int, std::string, Mode> record(std::tuple<int, std::string, Mode> items) { return items; }
using Choice = std::variant<std::monostate, std::uint8_t, bool, std::int64_t, std::string, std::vector<int>>;
inline std::pair<std::size_t, Choice> choice(Choice value) { return {value.index(), value}; }
inline std::string joined(const std::vector<std::string_view> &parts, int) { std::string all; for (auto part : parts) all += part; return all; }
inline void append(std::vector<int> &items, std::map<int, int> &seen) { items.push_back(1); seen[1]++; }
inline void bump(int &value) { value++; }
/// @extbuild inout = ["value", "text"]
inline void grow(int &value, std::string *text) { value++, *text += "!"; }
/// @extbuild out = ["text", "size"]
inline bool describe(int value, std::string &text, std::size_t *size) { text = std::to_string(value); *size = text.size(); return true; }
inline void negate(std::span<double> items) { for (double &item : items) item = -item; }
/// @extbuild returns = "array"
inline std::vector<float> ramp(int n) { std::vector<float> items; while (n--) items.push_back(float(items.size())); return items; }

inline const char *kind(std::uint8_t) { return "uint8"; }
inline const char *kind(float) { return "float"; }
inline const char *kind(int) { return "int"; }
inline const char *kind(const std::vector<std::string> &) { return "strings"; }
inline const char *kind(std::uint64_t) { return "uint64"; }
inline const char *kind(std::int64_t) { return "int64"; }
inline const char *kind(double) { return "double"; }
inline const char *kind(const std::string &) { return "string"; }
inline const char *kind(const std::vector<int> &) { return "ints"; }
inline const char *kind(Mode) { return "mode"; }
inline const char *kind(bool) { return "bool"; }
inline const char *kind(int x, int y) { return x < y ? "rising" : "falling"; }

/// Shows its arguments.
inline std::string defaults(int a, int b = kDefault, const std::string &c = "\"q\"", double d = 0.1, Mode e = Mode::Safe,
                            const char *f = nullptr, std::vector<int> g = {1, 2}, std::optional<int> h = std::nullopt, void *unbound = nullptr)
{
    return std::to_string(a) + std::to_string(b) + c + std::to_string(int(d * 10)) + std::to_string(int(e)) + (f ? f : "-") +
           std::to_string(g.size()) + std::to_string(h.value_or(9)) + (unbound ? "!" : "");
}
inline auto deduced(int x) { return x * 0.5; }
template <class T> T generic(T x) { return x; }
int generic_deleted(long) = delete;

/// Bad syntax.
struct ParseError : std::invalid_argument {
    int line;
    ParseError(const char *what, int line) : std::invalid_argument(what), line(line) {}
};
struct DeepError : ParseError { using ParseError::ParseError; };

inline void fail(int how)
{
    switch (how) {
    case 0: throw std::invalid_argument("bad \xff text");
    case 1: throw std::domain_error("domain");
    case 2: throw std::length_error("length");
    case 3: throw std::range_error("range");
    case 4: throw std::out_of_range("index");
    case 5: throw std::overflow_error("overflow");
    case 6: throw std::bad_alloc();
    case 7: throw std::system_error(ENOENT, std::generic_category(), "open");
    case 8: throw std::logic_error("logic");
    case 9: throw 42;
    case 10: throw "text";
    case 11: throw DeepError("deep", 3);
    }
}
/// @extbuild release-gil = true
inline void fail_unlocked(std::span<const std::uint8_t>) { fail(4); }

class Samples {
public:
    void push(int sample) { samples_.push_back(sample); }
    void scale(int by) { for (int &sample : samples_) sample *= by; }
    std::span<int> view() { return samples_; }
    Samples *add_child() { return &children_.emplace_back(); }

private:
    std::vector<int> samples_;
    std::vector<Samples> children_;
};

namespace inner {
inline int level = 2;
inline int depth() { return level; }
namespace most { inline int depth() { return 3; } }
}

} // namespace values
