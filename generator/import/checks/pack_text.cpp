#include "import/checks/pack_text.hpp"

#include "engine/probe/pack_writer.hpp"

namespace kfeat {

std::string pack_text(const Conversion& conversion) {
  std::string text = comment_text(
      "Written by kfeat import. It is yours to edit. A comment above each probe says where its "
      "check was.");
  for (const auto& note : conversion.notes) text += "#\n" + comment_text(note);
  if (!conversion.left_out.empty()) text += "#\n# Not converted:\n";
  // These stay on one line each, so that a search finds the whole entry.
  for (const auto& entry : conversion.left_out)
    text += replace_all(comment_text(entry.line()), "\n# ", " ");
  if (!conversion.other_macros.empty())
    text += "#\n" + comment_text("The project also defines these, without asking the kernel: " +
                                 join(conversion.other_macros, " "));
  const Question shared = shared_settings(conversion.probes);
  if (const std::string keys = shared_settings_text(shared); !keys.empty()) text += "\n" + keys;
  for (const auto& probe : conversion.probes)
    text +=
        "\n" + (probe.place.empty() ? "" : comment_text(probe.place)) + table_text(probe, shared);
  return text;
}

}  // namespace kfeat
