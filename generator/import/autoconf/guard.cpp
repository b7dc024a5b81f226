#include "import/autoconf/guard.hpp"

namespace kfeat {
namespace {

// Whether the script may get to both.
bool may_go_with(const Guard& writer, const Guard& reader) {
  return writer.false_condition.empty() && std::ranges::none_of(writer.branch, [&](Outcome one) {
           return has(reader.branch, Outcome{one.check, !one.yes});
         });
}

// The first check that must have a certain result for the writer, and need not for the reader.
std::optional<size_t> first_open_check(const Guard& writer, const Guard& reader) {
  for (const Outcome one : writer.branch) {
    if (!has(reader.branch, one)) return one.check;
  }
  return std::nullopt;
}

}  // namespace

Check source_for_result(const std::vector<WrittenSource>& sources, const Guard& reader) {
  // If the result itself may not be read, nothing in its branches is converted, so any will do.
  if (!reader.is_certain()) return sources.back().check;
  const WrittenSource* unsure = nullptr;
  for (auto source = sources.rbegin(); source != sources.rend(); ++source) {
    const Guard& guard = source->guard;
    if (!may_go_with(guard, reader)) continue;
    if (unsure != nullptr && static_cast<const Question&>(unsure->check) != source->check) break;
    if (guard.undecided.empty() && !first_open_check(guard, reader)) return source->check;
    unsure = &*source;
  }
  WrittenSource last = unsure != nullptr ? *unsure : sources.back();
  const std::string& condition =
      unsure != nullptr ? last.guard.undecided : last.guard.false_condition;
  last.check.obstacle = "this source for it is written only " +
                        (condition.empty() ? "for one result of another check" : "if " + condition);
  return last.check;
}

std::optional<size_t> check_between_sources(const std::vector<WrittenSource>& sources,
                                            const Guard& reader) {
  for (auto source = sources.rbegin(); source != sources.rend(); ++source) {
    if (may_go_with(source->guard, reader)) return first_open_check(source->guard, reader);
  }
  return std::nullopt;
}

void use_cached_source(const std::vector<WrittenSource>& sources, WrittenSource& source) {
  for (const auto& first : sources) {
    if (!first.cached || !may_go_with(first.guard, source.guard)) continue;
    if (first.guard.undecided.empty() && !first_open_check(first.guard, source.guard)) {
      source.check = first.check;
      return;
    }
    if (static_cast<const Question&>(first.check) != source.check)
      source.check.obstacle =
          "configure may answer it from the cache of the check at " + first.check.place;
  }
}

}  // namespace kfeat
