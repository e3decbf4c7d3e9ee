// C++ classes: members, operators, inheritance and ownership.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>

struct Counted {
    static inline std::atomic<int> count{0};
    Counted() { count++; }
    Counted(const Counted &) { count++; }
    Counted &operator=(const Counted &) = default;
    ~Counted() { count--; }
};
inline int alive() { return Counted::count; }

/// A vector.
struct Vec {
    double x, y;
    Vec(double x = 0, double y = 0) : x(x), y(y) {}
    double dot(const Vec &other) const { return x * other.x + y * other.y; }
    Vec &clear() { x = y = 0; return *this; }
    static Vec unit() { return {1, 0}; }
    Vec operator+(const Vec &o) const { return {x + o.x, y + o.y}; }
    Vec operator-() const { return {-x, -y}; }
    Vec operator*(double k) const { return {x * k, y * k}; }
    Vec &operator+=(const Vec &o) { return *this = *this + o; }
    bool operator==(const Vec &o) const { return x == o.x && y == o.y; }
    explicit operator bool() const { return x != 0 || y != 0; }
    double operator()(double t) const { return x * t + y; }
    friend bool operator<(const Vec &a, const Vec &b) { return a.dot(a) < b.dot(b); }
};
inline Vec operator*(double k, const Vec &v) { return v * k; }
inline std::ostream &operator<<(std::ostream &out, const Vec &v) { return out << v.x << ',' << v.y; }
template <> struct std::hash<Vec> { std::size_t operator()(const Vec &v) const { return std::size_t(v.x * 31 + v.y); } };
inline double length2(const Vec &v = Vec(3, 4)) { return v.dot(v); }

struct Settings {
    std::string name = "none";
    std::vector<int> sizes;
    Vec origin;
};

class Account : Counted {
public:
    struct Entry { int amount; };
    enum Kind { Savings, Cheque };
    static constexpr int kFee = 5;
    static inline int opened = 0;
    explicit Account(std::string owner, Kind kind = Cheque) : owner(std::move(owner)), kind(kind)
    {
        if (this->owner.empty()) throw std::invalid_argument("no owner");
    }
    int charge(int amount = kFee, int times = kSecret, std::string note = secret()) { return amount * times + int(note.size()); }
    const char *which() { return "mutable"; }
    const char *which() const { return "const"; }
    Vec &place() { return place_; }
    const Vec &fixed_place() const { return place_; }
    int missing() const;
    const std::string owner;
    Kind kind;

private:
    static constexpr int kSecret = 2;
    static std::string secret() { return "abc"; }
    Vec place_;
};
inline const Account &frozen(const Account &account) { return account; }
inline int opened() { return Account::opened; }

class Path {
public:
    void add(const Vec &v) { points_.push_back(v); }
    std::size_t size() const { return points_.size(); }
    Vec &operator[](std::size_t i) { return points_[i]; }
    Vec &last() { return points_.back(); }
    /// @extbuild owned = []
    Vec &first() { return points_.front(); }
    auto begin() const { return points_.begin(); }
    auto end() const { return points_.end(); }

private:
    std::vector<Vec> points_;
};

template <class T> struct Box {
    T value{};
    T get() const { return value; }
    void set(const T &v) { value = v; }
};
using IntBox = Box<int>;
using TextBox = Box<std::string>;

struct Named { virtual ~Named() = default; std::string name = "named"; };
struct Shape { virtual ~Shape() = default; virtual double area() const = 0; Counted counted; };
struct Square final : Named, Shape {
    double side;
    explicit Square(double side) : side(side) {}
    double area() const override { return side * side; }
};
inline double area_of(const Shape &shape) { return shape.area(); }
inline std::string name_of(const Named *named = nullptr) { return named ? named->name : "nobody"; }
inline std::unique_ptr<Shape> make_square(double side) { return side > 0 ? std::make_unique<Square>(side) : nullptr; }
inline double consume(std::unique_ptr<Shape> shape) { return shape->area(); }
inline std::vector<std::unique_ptr<Shape>> make_many(int n) { std::vector<std::unique_ptr<Shape>> all; while (n) all.push_back(make_square(n--)); return all; }
/// @extbuild free = "delete"
inline Shape *make_raw() { return new Square(2); }

struct Node : std::enable_shared_from_this<Node> {
    std::shared_ptr<Node> next;
    Counted counted;
    std::shared_ptr<Node> self() { return shared_from_this(); }
};

struct Engine { int power = 5; Counted counted; };
struct Car {
    explicit Car(Engine &engine) : engine_(&engine) {}
    /// @extbuild keeps = ["engine"]
    void swap(Engine *engine) { engine_ = engine; }
    void fit(Engine &engine) { engine_ = &engine; }
    void set_plate(const char *plate) { plate_ = plate; }
    const char *plate() const { return plate_; }
    int power() const { return engine_->power; }

private:
    Engine *engine_;
    const char *plate_ = nullptr;
};
struct Chain { explicit Chain(const Chain *before = nullptr) : before_(before) {} bool is_first() const { return !before_; } private: const Chain *before_; Counted counted_; };

class Word {
public:
    Word(const std::string &text) : text_(text.data()), size_(text.size()) {}
    Word tail() const { Word rest = *this; rest.text_++, rest.size_--; return rest; }
    std::string str() const { return {text_, size_}; }
    const char *data() const { return text_; }
    std::size_t size() const { return size_; }

private:
    const char *text_;
    std::size_t size_;
};
inline std::string spell(Word word) { return word.str(); }

class Garage {
public:
    Engine *build() { engines_.push_back(std::make_unique<Engine>()); return engines_.back().get(); }
    /// @extbuild takes = ["engine"]
    void adopt(Engine *engine) { engines_.emplace_back(engine); }
    /// @extbuild invalidates = true
    void scrap() { engines_.clear(); }
    void clear() { engines_.clear(); }
    /// @extbuild invalidates = false
    void remove_dust() {}
    void add(Engine *engine) { engines_.emplace_back(engine); }
    Engine *create_spare() { return new Engine; }

private:
    std::vector<std::unique_ptr<Engine>> engines_;
};

struct alignas(64) Aligned { char tag = 'a'; bool is_aligned() const { return reinterpret_cast<std::size_t>(this) % 64 == 0; } };

/// Not its field's.
/// @extbuild name = "Sole"
/// @extbuild copyable = false
struct Only { int number = 1; };

struct Link { Link *next; int value; };
inline int last_walked = 0;
struct Walker {
    Link *head;
    explicit Walker(Link *head) : head(head) {}
    ~Walker() { last_walked = head->next->value; }
};
