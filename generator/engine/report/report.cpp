#include "engine/report/report.hpp"

namespace kfeat {

std::string_view stack_name(StackKind stack) {
  if (stack == StackKind::external) return "external";
  return stack == StackKind::kernel ? "kernel" : "none";
}

std::string TargetInfo::describe_stack() const {
  if (stack != StackKind::external) return stack == StackKind::kernel ? "the kernel's own" : "none";
  return fmt::format("OFED {}in {}", stack_version.empty() ? "" : stack_version + " ", stack_path);
}

const Result* Report::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(results, [&](const Result& result) { return result.name == name; });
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

Report Report::shown() const {
  Report report = *this;
  std::erase_if(report.results, [](const Result& result) { return result.is_private; });
  return report;
}

size_t Report::count(Answer answer) const {
  return static_cast<size_t>(std::ranges::count_if(
      results, [&](const Result& result) { return result.answer == answer; }));
}

}  // namespace kfeat
