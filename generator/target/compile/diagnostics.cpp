#include "target/compile/diagnostics.hpp"

#include <array>
#include <utility>

#include "target/toolchain/warnings.hpp"

namespace kfeat {
namespace {

// Without colours and links, and with plain quotes: a distcc server speaks in its own locale.
std::string plain_text(std::string_view line) {
  std::string text;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] != '\033') {
      text += line[i];
    } else if (line.substr(i).starts_with("\033]")) {
      i = std::min(line.find_first_of("\a\\", i), line.size());
    } else {
      i = std::min(line.find_first_of("mK", i), line.size());
    }
  }
  return replace_all(replace_all(text, "\u2018", "'"), "\u2019", "'");
}

// "file:12:5" or "file:12" gives "file"; a program's name gives nothing.
std::string_view file_of(std::string_view place) {
  std::string_view file;
  for (int i = 0; i < 2; ++i) {
    const size_t colon = place.rfind(':');
    if (colon == std::string_view::npos || !parse_integer(place.substr(colon + 1))) break;
    file = place = place.substr(0, colon);
  }
  return file;
}

// The header in gcc's "x.h: No such file or directory" or clang's "'x.h' file not found".
std::string_view missing_header(std::string_view message) {
  if (message.starts_with('\'') && contains(message, "' file not found"))
    return split(message, '\'')[1];
  constexpr std::string_view kAbsent = ": No such file or directory";
  if (!message.ends_with(kAbsent)) return {};
  message.remove_suffix(kAbsent.size());
  return contains(message, " ") ? std::string_view() : message;
}

bool is_unplaced_fault(std::string_view line) {
  const bool make_failed = line.starts_with("make") && contains(line, "*** ");
  return line.starts_with("error: ") || line.starts_with("fatal error: ") ||
         std::ranges::any_of(fault_phrases(),
                             [&](const auto& part) { return contains(line, part); }) ||
         (make_failed && !line.ends_with("Error 1") && !line.ends_with("Error 2") &&
          !contains(line, "Deleting"));
}

bool is_marker(std::string_view line, std::string_view text) {
  return contains(line, text) &&
         contains_any(line, {": note: '#pragma message: kfeat", ": note: #pragma message: kfeat",
                             "[-W#pragma-messages]"});
}

// `in_error` says whether the last message other than a note was one of `found.errors`.
void read_line(const std::string& line, Diagnostics& found, bool& in_error) {
  constexpr std::array<std::string_view, 9> kKinds = {": error: ",
                                                      ": fatal error: ",
                                                      ": warning: ",
                                                      ": note: ",
                                                      ": Error: ",
                                                      ": Warning: ",
                                                      ": Fatal error: ",
                                                      ": internal compiler error: ",
                                                      ": sorry, unimplemented: "};
  const auto kind = *std::ranges::min_element(
      kKinds, [&](auto a, auto b) { return line.find(a) < line.find(b); });
  const size_t at = line.find(kind);
  bool fault = false;
  if (at == std::string::npos) {
    fault = is_unplaced_fault(line);
  } else {
    const std::string file(file_of(std::string_view(line).substr(0, at)));
    const std::string_view message = std::string_view(line).substr(at + kind.size());
    const std::string_view missing = missing_header(message);
    const size_t known = found.errors.size();
    if (kind == ": warning: " || kind == ": Warning: ") found.last_warning = line;
    if (kind == ": warning: ") {
      if (!file.empty() && is_deciding_warning(message)) found.errors.push_back({file, line, true});
    } else if (kind == ": Error: " || message.starts_with("unterminated argument list") ||
               (!file.empty() &&
                (kind == ": error: " || (kind == ": fatal error: " && !missing.empty())))) {
      found.errors.push_back({file, line});
      if (kind == ": Error: " && !file.ends_with(".c") && !file.ends_with(".h") &&
          found.assembler_error.empty())
        found.assembler_error = line;
      if (!missing.empty()) found.missing.emplace_back(missing);
    } else if (kind == ": note: ") {
      if (!found.errors.empty()) found.errors.back().notes.push_back(file);
      if (in_error && contains_any(message, {" of macro '", " from macro '"}))
        found.errors.back().expansions.push_back({file, line});
    } else {
      fault = kind != ": Warning: ";
    }
    if (kind != ": note: ") in_error = found.errors.size() > known;
  }
  if (fault && found.fault.empty()) found.fault = line;
}

}  // namespace

const Strings& fault_phrases() {
  static const Strings phrases = {"out of memory",
                                  "memory exhausted",
                                  "No space left on device",
                                  "PLEASE submit a bug report",
                                  "Segmentation fault",
                                  "LLVM ERROR",
                                  "Killed",
                                  "Cannot allocate memory"};
  return phrases;
}

Diagnostics parse_diagnostics(std::string_view output) {
  Diagnostics found;
  Strings includers = {""};
  std::string function;
  bool after_includes = false;
  bool in_error = false;
  for (const auto line : lines(output)) {
    const size_t depth = line.find_first_not_of('.');
    if (depth == std::string_view::npos || line[0] == ' ') continue;
    if (depth > 0 && line[depth] == ' ') {
      includers.resize(std::min(depth, includers.size()));
      found.opened.emplace_back(line.substr(depth + 1), includers.back());
      includers.push_back(found.opened.back().first);
    } else {
      const std::string text = plain_text(line);
      if (is_marker(text, "kfeat: snippet")) {
        if (!std::exchange(after_includes, true)) found.opened_by_includes = found.opened.size();
        // Under distcc, clang prints the markers when it preprocesses, and again when it compiles.
        if (std::exchange(found.reached_end, false)) {
          for (auto& error : found.errors) {
            if (error.after_parsing) error.after_includes = error.after_parsing = false;
          }
        }
      }
      found.reached_end = found.reached_end || is_marker(text, "kfeat: end");
      if (is_marker(text, "kfeat: ")) {
        if (contains(text, ": warning: ")) found.last_warning = text;
        continue;
      }
      if (text.ends_with(':') &&
          (contains(text, ": In function ") || contains(text, ": At top level")))
        function = contains(text, "'") ? split(text, '\'')[1] : "";
      const size_t known = found.errors.size();
      read_line(text, found, in_error);
      if (found.errors.size() == known) continue;
      found.errors.back().function = function;
      found.errors.back().after_includes =
          after_includes || found.errors.back().file.starts_with(kQueryLabel);
      found.errors.back().after_parsing = found.reached_end;
      // distcc runs the preprocessor first, whose errors so come once before the marker as well.
      if (after_includes && !found.errors[0].after_includes && found.errors[0].line == text)
        found.errors.erase(found.errors.begin());
    }
  }
  return found;
}

Strings parse_depfile(std::string_view text) {
  Strings files;
  std::string word;
  for (size_t i = 0; i <= text.size(); ++i) {
    const std::string_view next = text.substr(i, 2);
    if (next == "\\ " || next == "\\#" || next == "$$") {
      word += text[++i];
    } else if (next.empty() || next[0] == ' ' || next[0] == '\n' || next == "\\\n") {
      if (!word.empty() && !word.ends_with(':')) files.push_back(word);
      word.clear();
    } else {
      word += next[0];
    }
  }
  return files;
}

}  // namespace kfeat
