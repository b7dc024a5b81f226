#include "import/checks/pack_text.hpp"

#include <nlohmann/json.hpp>

#include "base/support/json.hpp"

namespace kfeat {
namespace {

// A JSON string is a TOML string too, once DEL is escaped. C is easier to read in a literal one.
std::string quoted_text(const std::string& text) {
  const bool literal = is_utf8(text) && printable(text, true) == text && !contains(text, "'''");
  if (literal && contains(text, "\n")) return "'''\n" + text + "\n'''";
  if (literal && contains_any(text, {"\"", "\\"}) && !contains(text, "'")) return "'" + text + "'";
  return replace_all(dump(Json(text), -1), "\x7f", "\\u007f");
}

std::string quoted_list(const Strings& texts, size_t skipped = 0) {
  Strings all;
  for (size_t i = skipped; i < texts.size(); ++i) all.push_back(quoted_text(texts[i]));
  return all.empty() ? "" : "[" + join(all, ", ") + "]";
}

std::string quoted_list(const std::vector<Condition>& conditions) {
  Strings all;
  for (const auto& condition : conditions) all.push_back(condition.spelling());
  return quoted_list(all);
}

// Nothing for an empty value.
std::string key_line(std::string_view key, std::string_view value) {
  return value.empty() ? "" : fmt::format("{} = {}\n", key, value);
}

std::string switch_line(std::string_view key, bool value, bool otherwise = false) {
  return key_line(key, value == otherwise ? "" : value ? "true" : "false");
}

std::string werror_value(const Question& question) {
  return question.adds_werror ? "true" : question.werror ? "\"kernel\"" : "false";
}

bool compiles(const Question& question) {
  return question.kind == Kind::code || question.kind == Kind::header;
}

// The keys that say how a compile is decided, where they differ from those of `top`.
std::string compile_keys(const Question& own, const Question& top) {
  std::string text = key_line("includes", quoted_list(own.own_includes, top.own_includes.size()));
  if (werror_value(own) != werror_value(top)) text += key_line("werror", werror_value(own));
  text += key_line("cflags", quoted_list(own.cflags, top.cflags.size()));
  if (own.header_errors_are_no && !top.header_errors_are_no)
    text += key_line("header-errors", "\"no\"");
  if (own.kind != Kind::code) return text;
  return text + switch_line("bare", own.bare) + switch_line("emit", own.emit, top.emit) +
         switch_line("link", own.link, top.link) + switch_line("gpl", own.gpl, true);
}

// What most of the probes that compile something have in common.
Question common_keys(const Probes& probes) {
  std::vector<const Probe*> all;
  for (const auto& probe : probes) {
    if (compiles(probe)) all.push_back(&probe);
  }
  if (all.empty()) return {};
  const auto most = [&](auto has_it) {
    return 2 * static_cast<size_t>(std::ranges::count_if(all, has_it)) > all.size();
  };
  Question top{.kind = Kind::code, .cflags = all[0]->cflags, .header_errors_are_no = true};
  top.werror = true;
  top.adds_werror = most(&Probe::adds_werror);
  top.emit = most(&Probe::emit);
  top.link = top.emit && most(&Probe::link);
  // A header that the file includes must exist, so no other can move there.
  top.own_includes = {"linux/kernel.h"};
  for (const Probe* probe : all) {
    top.cflags.erase(std::ranges::mismatch(top.cflags, probe->cflags).in1, top.cflags.end());
    if (probe->own_includes.empty() || probe->own_includes[0] != "linux/kernel.h")
      top.own_includes.clear();
  }
  return top;
}

// The text as comment lines of a readable width.
std::string comment(std::string_view text) {
  constexpr size_t kWidth = 100;
  // A comment cannot hold control characters, or bytes that are not UTF-8.
  const auto clean =
      parse_json(dump(Json(printable(std::string(text))), -1), "").get<std::string>();
  Strings rows = {"#"};
  for (const auto& word : words(clean)) {
    if (rows.back().size() + word.size() >= kWidth && rows.back().size() > 1)
      rows.emplace_back("#");
    rows.back() += " " + word;
  }
  return join(rows, "\n") + "\n";
}

}  // namespace

std::string table_text(const Probe& probe, const Question& top) {
  const std::string doc = join(words(probe.doc), " ");
  std::string text = fmt::format("[{}]\n", probe.name);
  text += key_line("doc", doc.empty() ? "" : quoted_text(doc));
  text += switch_line("private", probe.is_private) + switch_line("required", probe.required);
  text += key_line("requires", quoted_list(probe.requirements)) +
          key_line("sees", quoted_list(probe.sees));
  text += switch_line("not", probe.negated);
  if (compiles(probe)) text += compile_keys(probe, top);
  text += key_line("prelude", probe.prelude.empty() ? "" : quoted_text(probe.prelude));
  text += key_line(kind_info(probe.kind).key,
                   !probe.operands.empty()
                       ? quoted_list(probe.operands)
                       : quoted_text(probe.kind == Kind::code ? probe.code : probe.subject));
  return text + key_line("define", probe.define.empty() ? "" : quoted_text(probe.define));
}

std::string pack_text(const Conversion& conversion) {
  std::string text = comment(
      "Written by kfeat import. It is yours to edit. A comment above each probe says where its "
      "check was.");
  for (const auto& note : conversion.notes) text += "#\n" + comment(note);
  if (!conversion.left_out.empty()) text += "#\n# Not converted:\n";
  // These stay on one line each, so that a search finds the whole entry.
  for (const auto& entry : conversion.left_out)
    text += replace_all(comment(entry.line()), "\n# ", " ");
  if (!conversion.other_macros.empty())
    text += "#\n" + comment("The project also defines these, without asking the kernel: " +
                            join(conversion.other_macros, " "));
  const Question top = common_keys(conversion.probes);
  if (compiles(top) && top.werror) text += "\n" + compile_keys(top, {});
  for (const auto& probe : conversion.probes)
    text += "\n" + (probe.place.empty() ? "" : comment(probe.place)) + table_text(probe, top);
  return text;
}

}  // namespace kfeat
