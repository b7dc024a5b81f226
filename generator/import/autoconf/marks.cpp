#include "import/autoconf/marks.hpp"

namespace kfeat {
namespace {

Strings split_at(std::string_view text, std::string_view separator) {
  Strings parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.emplace_back(text);
  return parts;
}

}  // namespace

const std::string& Mark::field(size_t at) const {
  static const std::string kNone;
  return at < fields.size() ? fields[at] : kNone;
}

MarkedScript::MarkedScript(std::string_view output) {
  Strings records = split_at(output, "@kfeat-record@");
  script = std::move(records[0]);
  for (size_t i = 1; i < records.size(); ++i) {
    const Strings parts = split_at(records[i], "@kfeat-field@");
    Mark& mark = marks.emplace_back();
    // The last line is the place that m4 was reading, and has no name.
    const auto stack = lines(parts[0]);
    for (const auto& line : stack) {
      const size_t space = &line == &stack.back() ? std::string_view::npos : line.find(' ');
      if (space != std::string_view::npos) mark.caller_names.emplace_back(line.substr(0, space));
      mark.callers.emplace_back(line.substr(space + 1));
    }
    if (parts.size() < 3) continue;
    mark.kind = parts[1];
    mark.fields.assign(parts.begin() + 2, parts.end() - 1);
  }
}

const Mark* MarkedScript::find(std::string_view word) const {
  constexpr std::string_view kStem = "kfeat_mark_";
  const auto number = word.starts_with(kStem) ? parse_integer(word.substr(kStem.size())) : 0;
  const auto at = static_cast<size_t>(number.value_or(0));
  return at > 0 && at <= marks.size() ? &marks[at - 1] : nullptr;
}

}  // namespace kfeat
