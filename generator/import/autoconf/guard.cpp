#include "import/autoconf/guard.hpp"

namespace kfeat {

Check source_for_result(const std::vector<WrittenSource>& sources, const Guard& reader) {
  // If the result itself may not be read, nothing in its branches is converted, so any will do.
  if (!reader.undecided.empty() || !reader.false_condition.empty()) return sources.back().check;
  const auto excluded = [&](Outcome one) {
    return has(reader.branch, Outcome{one.check, !one.yes});
  };
  const auto implied = [&](Outcome one) { return has(reader.branch, one); };
  const WrittenSource* unsure = nullptr;
  for (auto source = sources.rbegin(); source != sources.rend(); ++source) {
    const Guard& guard = source->guard;
    if (!guard.false_condition.empty() || std::ranges::any_of(guard.branch, excluded)) continue;
    if (unsure != nullptr && static_cast<const Question&>(unsure->check) != source->check) break;
    if (guard.undecided.empty() && std::ranges::all_of(guard.branch, implied)) return source->check;
    unsure = &*source;
  }
  WrittenSource last = unsure != nullptr ? *unsure : sources.back();
  const std::string& condition =
      unsure != nullptr ? last.guard.undecided : last.guard.false_condition;
  last.check.obstacle = "this source for it is written only " +
                        (condition.empty() ? "for one result of another check" : "if " + condition);
  return last.check;
}

}  // namespace kfeat
