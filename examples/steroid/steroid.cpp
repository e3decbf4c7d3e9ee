#include "steroid.hpp"

#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <vector>

namespace steroid {
namespace {

int digit_value(char digit)
{
    if (digit >= '0' && digit <= '9') return digit - '0';
    if (digit >= 'a' && digit <= 'z') return digit - 'a' + 10;
    if (digit >= 'A' && digit <= 'Z') return digit - 'A' + 10;
    return 36;
}

// A number as limbs that each hold `width` digits of a base, the lowest limb first.
struct Number {
    std::uint64_t radix = 1;
    int width = 0;
    std::vector<std::uint32_t> limbs;

    explicit Number(int base)
    {
        for (; radix * base <= UINT32_MAX; width++) radix *= base;
    }

    void multiply_add(std::uint64_t factor, std::uint64_t carry)
    {
        for (std::uint32_t &limb : limbs) {
            carry += limb * factor;
            limb = carry % radix;
            carry /= radix;
        }
        for (; carry; carry /= radix) limbs.push_back(carry % radix);
    }
};

} // namespace

int system(const char *command) { return std::system(command); }

std::string convert(const std::string &input, int old_base, int new_base)
{
    if (old_base < 2 || old_base > 36) throw std::invalid_argument("old_base must be from 2 to 36");
    if (new_base < 2 || new_base > 36) throw std::invalid_argument("new_base must be from 2 to 36");
    std::size_t at = input[0] == '-' || input[0] == '+';
    if (at == input.size()) throw std::invalid_argument("input has no digits");

    Number number(new_base);
    while (at < input.size()) {
        std::uint64_t factor = 1, chunk = 0;
        for (; at < input.size() && factor * old_base <= UINT32_MAX; at++) {
            const int digit = digit_value(input[at]);
            if (digit >= old_base) {
                throw std::invalid_argument("input has no digit of base " + std::to_string(old_base) + " at position " + std::to_string(at));
            }
            factor *= old_base;
            chunk = chunk * old_base + digit;
        }
        number.multiply_add(factor, chunk);
    }

    std::string reversed;
    for (std::uint32_t limb : number.limbs) {
        for (int i = 0; i < number.width; i++, limb /= new_base) reversed += "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[limb % new_base];
    }
    while (!reversed.empty() && reversed.back() == '0') reversed.pop_back();
    if (reversed.empty()) return "0";
    if (input[0] == '-') reversed += '-';
    return {reversed.rbegin(), reversed.rend()};
}

} // namespace steroid
