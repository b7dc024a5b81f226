#include "import/marks.hpp"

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

bool has_whole_word(std::string_view line, std::string_view word) {
  for (size_t at = 0; (at = line.find(word, at)) != std::string_view::npos; ++at) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_identifier_char(line[at - 1])) &&
        (end == line.size() || !is_identifier_char(line[end])))
      return true;
  }
  return false;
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
    for (const auto line : lines(parts[0])) mark.callers.emplace_back(line);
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

MarkPlaces::MarkPlaces(const Project& project) : shown_root_(project.shown_root) {
  for (const auto& file : project.files) {
    const std::string text = read_input(project.root / file);
    for (const auto line : lines(text)) {
      const bool is_comment = trim(line).starts_with('#') || trim(line).starts_with("dnl");
      lines_[file].emplace_back(is_comment ? "" : line);
    }
  }
}

std::string MarkPlaces::place(const std::string& file, size_t line) const {
  return fmt::format("{}:{}", (shown_root_ / file).lexically_normal().string(), line);
}

std::string MarkPlaces::of(const Mark& mark, std::string_view word) const {
  std::string head;
  for (const auto& caller : mark.callers) {
    const size_t colon = std::min(caller.rfind(':'), caller.size() - 1);
    const auto file = lines_.find(fs::path(caller.substr(0, colon)).lexically_normal());
    const auto first = static_cast<size_t>(parse_integer(caller.substr(colon + 1)).value_or(0));
    if (file == lines_.end() || first == 0) continue;
    if (head.empty()) head = place(file->first, first);
    for (size_t line = first; line <= file->second.size() && !word.empty(); ++line) {
      if (line > first && file->second[line - 1].starts_with("AC_DEFUN")) break;
      if (has_whole_word(file->second[line - 1], word)) return place(file->first, line);
    }
  }
  for (const auto& [file, all] : lines_) {
    for (size_t line = 1; line <= all.size() && !word.empty(); ++line) {
      if (has_whole_word(all[line - 1], word)) return place(file, line);
    }
  }
  return head;
}

}  // namespace kfeat
