#include "engine/report/ofed_macro_conflicts.hpp"

namespace kfeat {

void check_ofed_macro_conflicts(Report& report, const Ofed& ofed, Console& console) {
  const auto theirs = ofed.config_macros();
  const std::string file = ofed.path / "compat/config.h";
  const auto describe = [](const std::optional<std::string>& value) {
    return value ? fmt::format("defines it as {}", value->empty() ? "nothing" : *value)
                 : "leaves it undefined";
  };
  Strings shared;
  Strings disputed;
  Strings undone;
  std::optional<std::set<std::string>> read;
  const auto is_read = [&](const std::string& macro) {
    if (!read) read = ofed.names_in_headers();
    return read->contains(macro);
  };
  for (const auto& result : report.results) {
    const std::string macro = report.prefix + result.name;
    const auto found = theirs.find(macro);
    if (found == theirs.end() || result.is_private) continue;
    const auto ours = result.answer == Answer::yes ? std::optional(result.literal()) : std::nullopt;
    if (result.answer == Answer::skipped || ours == found->second) {
      shared.push_back(macro);
    } else if (!(ours && found->second) && !is_read(macro)) {
      shared.push_back(macro);
      if (!ours) undone.push_back("#undef " + macro + " /* the OFED's config.h defines it */");
    } else {
      disputed.push_back(
          fmt::format("{}: kfeat {}, the OFED {}", macro, describe(ours), describe(found->second)));
    }
  }
  if (!disputed.empty()) {
    throw bad_input(
        "{} disagrees about {}, and the OFED's headers depend on its own meaning\n{}\n"
        "fix: pass --prefix to give kfeat's macros other names, or rename the probe",
        file, count_of(disputed.size(), "macro"), join(disputed, "\n"));
  }
  report.defines.insert(report.defines.begin(), undone.begin(), undone.end());
  if (!shared.empty()) {
    console.notice(
        fmt::format("{} also decides {}; that changes nothing here, and --prefix keeps them apart",
                    file, join(shared, ", ")));
  }
}

}  // namespace kfeat
