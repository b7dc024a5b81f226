#include "report/report.hpp"

#include "support/error.hpp"

namespace kfeat {

std::string_view answer_name(Answer answer) {
  if (answer == Answer::skipped) return "skipped";
  return answer == Answer::yes ? "yes" : "no";
}

std::string Result::literal() const {
  if (value.empty()) return "1";
  // C has no negative literals, and 9223372036854775808 fits no signed type.
  if (value == "-9223372036854775808") return "(-9223372036854775807LL - 1)";
  return parse_integer(value) ? value : value + "ULL";
}

std::string TargetInfo::describe_stack() const {
  if (stack != "external") return stack == "kernel" ? "the kernel's own" : "none";
  return fmt::format("OFED {}in {}", stack_version.empty() ? "" : stack_version + " ", stack_path);
}

const Result* Report::find(std::string_view name) const {
  const auto found = std::find_if(results.begin(), results.end(),
                                  [&](const Result& result) { return result.name == name; });
  return found == results.end() ? nullptr : &*found;
}

Strings Report::unmet() const {
  Strings found;
  for (const auto& result : results) {
    if (!result.required || result.answer != Answer::no) continue;
    found.push_back(fmt::format("{} is required, but {}", result.name, result.reason));
    if (!result.diagnostic.empty()) found.push_back(result.diagnostic);
  }
  return found;
}

void Report::check_required() const {
  if (const Strings found = unmet(); !found.empty())
    throw finding("{}\nnothing was written", join(found, "\n"));
}

size_t Report::count(Answer answer) const {
  return static_cast<size_t>(
      std::count_if(results.begin(), results.end(),
                    [&](const Result& result) { return result.answer == answer; }));
}

}  // namespace kfeat
