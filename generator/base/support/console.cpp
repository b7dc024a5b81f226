#include "base/support/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/support/environment.hpp"
#include "base/support/error.hpp"
#include "base/support/files.hpp"

namespace kfeat {
namespace {

bool is_terminal(int fd) {
  return isatty(fd) == 1 && get_env("TERM") != "dumb";
}

std::string coloured(bool enabled, Colour colour, std::string_view text) {
  constexpr std::array kCodes = {0, 1, 2, 31, 32, 33};
  if (!enabled || colour == Colour::plain) return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", kCodes[static_cast<size_t>(colour)], text);
}

}  // namespace

Console::Console()
    : colour_out_(is_terminal(STDOUT_FILENO) && get_env("NO_COLOR").empty()),
      colour_err_(is_terminal(STDERR_FILENO) && get_env("NO_COLOR").empty()),
      terminal_(is_terminal(STDERR_FILENO)) {}

std::string Console::paint(Colour colour, std::string_view text) const {
  return coloured(colour_out_, colour, text);
}

void Console::print(std::string_view line) {
  clear_progress();
  if (write_all(STDOUT_FILENO, std::string(line) + "\n")) return;
  throw broken("cannot write to standard output: {}", std::strerror(errno));
}

void Console::notice(const std::string& message) {
  if (!quiet && noticed_.insert(message).second) complain(Colour::yellow, "notice", message);
}

void Console::status(std::string_view message) {
  clear_progress();
  if (!quiet) write_all(STDERR_FILENO, std::string(message) + "\n");
}

void Console::trace(std::string_view message) {
  if (verbose) write_all(STDERR_FILENO, coloured(colour_err_, Colour::dim, message) + "\n");
}

void Console::error(std::string_view message) {
  complain(Colour::red, "error", message);
}

void Console::complain(Colour colour, std::string_view label, std::string_view message) {
  clear_progress();
  write_all(STDERR_FILENO, fmt::format("kfeat: {}: {}\n", coloured(colour_err_, colour, label),
                                       replace_all(trim(message), "\n", "\n  ")));
}

void Console::progress(std::string_view message) {
  if (!terminal_ || quiet || verbose) return;
  winsize size{};
  const size_t width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
  write_all(STDERR_FILENO,
            fmt::format("\r\033[K{}", message.substr(0, width > 1 ? width - 1 : 79)));
  progress_shown_ = true;
}

void Console::clear_progress() {
  if (progress_shown_) write_all(STDERR_FILENO, "\r\033[K");
  progress_shown_ = false;
}

}  // namespace kfeat
