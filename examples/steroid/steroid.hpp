#pragma once

#include <string>

namespace steroid {

/// Run a shell command, and return its status as C's system() does.
/// Other Python threads run meanwhile.
/// @extbuild release-gil = true
int system(const char *command);

/// Rewrite a whole number of any length from one base to another, both from 2 to 36.
/// The input may have a sign, and letters of either case. The result's are capitals.
std::string convert(const std::string &input, int old_base, int new_base);

} // namespace steroid
