// C++ calling Python: std::function, virtuals, threads and destructors.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

struct Pixel { int value; };

inline int apply(const std::function<int(int)> &f, int x) { return f(x); }
inline int maybe(std::function<int()> f = nullptr) { return f ? f() : -1; }
inline int steps_taken = 0;
inline void repeat(int n, const std::function<void(const std::string &, std::vector<int>)> &f) { for (steps_taken = 0; steps_taken < n; steps_taken++) f("step", {steps_taken}); }
inline int paint(const std::function<void(Pixel &)> &f) { Pixel pixel{1}; f(pixel); return pixel.value; }
inline int guarded(const std::function<int()> &f) noexcept { return f() + f(); }
inline int swallow(const std::function<int()> &f) { try { return f(); } catch (...) { return 0; } }
/// @extbuild release-gil = true
inline int in_threads(int n, const std::function<int(int)> &f)
{
    std::atomic<int> sum{0};
    std::vector<std::thread> threads;
    for (int i = 0; i < n; i++) threads.emplace_back([&, i, f] { sum += f(i); });
    for (auto &thread : threads) thread.join();
    return sum;
}
/// @extbuild release-gil = true
inline void nap() noexcept { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

class Button {
public:
    static inline std::atomic<int> count{0};
    Button() { count++; }
    Button(const Button &) = delete;
    ~Button() { count--; }
    void on_click(std::function<void()> handler) { handler_ = std::move(handler); }
    void click() const { handler_(); }
    static int alive() { return count; }

private:
    std::function<void()> handler_;
};

class Ticker {
public:
    explicit Ticker(std::function<void()> tick) : thread_([this, tick] { while (!stop_) tick(); }) {}
    ~Ticker() { stop_ = true; thread_.join(); }

private:
    std::atomic<bool> stop_{false};
    std::thread thread_;
};

class Animal {
public:
    virtual ~Animal() = default;
    virtual std::string sound(int times) const = 0;
    virtual std::string name() const { return "animal"; }
    std::string speak() const { return prefix() + name() + ":" + sound(2); }

protected:
    virtual std::string prefix() const { return ""; }
};
struct Dog : Animal { std::string sound(int times) const override { return times > 1 ? "woof" + sound(times - 1) : "woof"; } };

class Zoo {
public:
    void adopt(std::unique_ptr<Animal> animal) { own_ = std::move(animal); }
    std::unique_ptr<Animal> release() { return std::move(own_); }
    void share(std::shared_ptr<Animal> animal) { shared_ = std::move(animal); }
    std::shared_ptr<Animal> shared() const { return shared_; }
    Animal *own() const { return own_.get(); }
    std::string noise() const { return (own_ ? own_->speak() : "") + (shared_ ? shared_->speak() : ""); }

private:
    std::unique_ptr<Animal> own_;
    std::shared_ptr<Animal> shared_;
};
