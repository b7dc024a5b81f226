#include "import/checks/pack_text.hpp"

#include "engine/probe/pack_writer.hpp"

namespace kfeat {
namespace {

// A line number would change the pack whenever the project adds a line above that place.
std::string without_line_numbers(std::string text) {
  for (const std::string_view ending : {".m4:", ".ac:", ".in:", ".cmake:", ".txt:"}) {
    for (size_t at = 0; (at = text.find(ending, at)) != std::string::npos;) {
      at += ending.size();
      const size_t end = std::min(text.find_first_not_of("0123456789", at), text.size());
      if (end > at) text.erase(at - 1, end - at + 1);
    }
  }
  return text;
}

// It is not wrapped, so that a search finds the whole of it.
std::string comment_line(std::string_view text) {
  return replace_all(comment_text(text), "\n# ", " ");
}

}  // namespace

std::string pack_text(const Conversion& conversion) {
  std::string text = comment_text(
      "Written by kfeat import. It is yours to edit. A comment above each probe says where its "
      "check was.");
  for (const auto& note : conversion.notes)
    text += "#\n" + comment_text(without_line_numbers(note));
  if (!conversion.left_out.empty()) text += "#\n# Not converted:\n";
  Strings left_out;
  for (const auto& entry : conversion.left_out)
    append_new(left_out, comment_line(without_line_numbers(entry.line())));
  text += join(left_out, "");
  const Question shared = shared_settings(conversion.probes);
  if (const std::string keys = shared_settings_text(shared); !keys.empty()) text += "\n" + keys;
  for (const auto& probe : conversion.probes) {
    text += "\n";
    if (const auto found = conversion.comments.find(probe.name);
        found != conversion.comments.end()) {
      for (const auto& line : found->second) text += comment_text(line);
    }
    text += table_text(probe, shared);
  }
  if (!conversion.other_macros.empty())
    text += "\n# The project also defines these, without asking the kernel:\n";
  for (const auto& macro : conversion.other_macros) text += comment_line(macro);
  return text;
}

}  // namespace kfeat
