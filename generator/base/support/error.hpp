#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>

namespace kfeat {

/// The process's exit codes, which are part of the public contract.
enum class Exit { done = 0, finding = 1, bad_input = 2, broken = 3 };

/// A fault. An answer of "no" is a value and never travels as one of these.
/// The first line of the message names the thing and the cause; further lines add detail.
class Error : public std::runtime_error {
 public:
  Error(Exit code, const std::string& message) : std::runtime_error(message), code_(code) {}
  Exit code() const { return code_; }

 private:
  Exit code_;
};

template <typename... Args>
Error finding(fmt::format_string<Args...> format, Args&&... args) {
  return {Exit::finding, fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return {Exit::bad_input, fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Error broken(fmt::format_string<Args...> format, Args&&... args) {
  return {Exit::broken, fmt::format(format, std::forward<Args>(args)...)};
}

}  // namespace kfeat
