#include "engine/probe/pack_writer.hpp"

#include <nlohmann/json.hpp>

#include "base/support/json.hpp"

namespace kfeat {
namespace {

bool fits_literal_string(const std::string& text) {
  return is_utf8(text) && printable(text, true) == text && !contains(text, "'''");
}

// A JSON string is a TOML string too, once DEL is escaped. C is easier to read in a literal one.
std::string quoted_text(const std::string& text) {
  if (fits_literal_string(text) && text.ends_with('\n')) return "'''\n" + text + "'''";
  const bool literal = fits_literal_string(text) && !contains(text, "\n");
  if (literal && contains_any(text, {"\"", "\\"}) && !contains(text, "'")) return "'" + text + "'";
  return replace_all(dump(Json(text), -1), "\x7f", "\\u007f");
}

std::string quoted_list(const Strings& texts, size_t skipped = 0) {
  Strings all;
  for (size_t i = skipped; i < texts.size(); ++i) all.push_back(quoted_text(texts[i]));
  return all.empty() ? "" : "[" + join(all, ", ") + "]";
}

// An empty value gives no line.
std::string key_line(std::string_view key, std::string_view value) {
  return value.empty() ? "" : fmt::format("{} = {}\n", key, value);
}

std::string text_line(std::string_view key, const std::string& text) {
  return key_line(key, text.empty() ? "" : quoted_text(text));
}

std::string switch_line(std::string_view key, bool value, bool otherwise = false) {
  return key_line(key, value == otherwise ? "" : value ? "true" : "false");
}

std::string werror_value(const Question& question) {
  return question.adds_werror ? "true" : question.werror ? "\"kernel\"" : "false";
}

bool is_code_or_header(const Question& question) {
  return question.kind == Kind::code || question.kind == Kind::header;
}

std::string stack_line(const Question& own, const Question& shared) {
  const bool has_stack = !own.user && own.kind != Kind::gate && own.method() != Method::combination;
  return has_stack && own.own_stack != shared.own_stack
             ? text_line("stack", own.own_stack ? "kernel" : "o2ib")
             : "";
}

// The keys that say how a compile is decided, where they differ from those of `shared`.
std::string compile_key_lines(const Question& own, const Question& shared) {
  std::string text =
      key_line("includes", quoted_list(own.own_includes, shared.own_includes.size()));
  if (werror_value(own) != werror_value(shared)) text += key_line("werror", werror_value(own));
  text += key_line("cflags", quoted_list(own.cflags, shared.cflags.size()));
  if (own.header_errors_are_no && !shared.header_errors_are_no)
    text += key_line("header-errors", "\"no\"");
  if (own.kind != Kind::code) return text;
  return text + switch_line("bare", own.bare) + switch_line("emit", own.emit, shared.emit) +
         switch_line("link", own.link, shared.link) + switch_line("gpl", own.gpl, true);
}

// The key that asks the probe's question, and those that go with it.
std::string question_lines(const Question& question) {
  const Kind kind = question.kind;
  const bool of_member = kind == Kind::member || kind == Kind::member_signature;
  const bool of_function = kind == Kind::function_args || kind == Kind::function_signature;
  const Kind asked = of_member ? Kind::type : of_function ? Kind::function : kind;
  const std::string subject = kind == Kind::code   ? question.code
                              : kind == Kind::gate ? "o2ib"
                                                   : question.subject;
  std::string text = key_line(
      kind_info(asked).key,
      question.operands.empty() ? quoted_text(subject) : quoted_list(spellings(question.operands)));
  if (of_member) text += key_line("member", quoted_text(question.member));
  if (kind == Kind::member_signature || kind == Kind::function_signature)
    text += key_line("signature", quoted_text(question.signature));
  if (kind == Kind::function_args) text += key_line("args", std::to_string(question.args));
  if (kind == Kind::source) text += switch_line("link", question.link);
  if (kind == Kind::source || kind == Kind::exported)
    text += switch_line("gpl", question.gpl, true);
  if (const auto& allowed = question.namespaces)
    text += key_line("namespaces", allowed->empty() ? "[]" : quoted_list(*allowed));
  return text;
}

std::string user_space_lines(const Libraries& libraries) {
  return text_line("space", "user") + key_line("pkg-config", quoted_list(libraries.pkg_config)) +
         key_line("cflags", quoted_list(libraries.cflags)) +
         key_line("libs", quoted_list(libraries.libs)) + text_line("package", libraries.package);
}

}  // namespace

std::string exact_table_text(const Probe& probe, const Question& shared) {
  std::string text = fmt::format("[{}]\n", probe.name);
  text += text_line("doc", probe.doc);
  text += switch_line("private", probe.is_private) + switch_line("required", probe.required);
  text += key_line("requires", quoted_list(spellings(probe.requirements))) +
          key_line("sees", quoted_list(probe.sees));
  text += switch_line("not", probe.negated) + stack_line(probe, shared);
  if (probe.user) text += user_space_lines(*probe.user);
  // A snippet may be long, so it comes after its settings. A short question comes before them.
  if (is_code_or_header(probe)) {
    text += compile_key_lines(probe, shared) + text_line("prelude", probe.prelude) +
            question_lines(probe);
  } else {
    text += question_lines(probe) + compile_key_lines(probe, {});
  }
  return text + text_line("fallback", probe.fallback) + text_line("define", probe.define);
}

std::string table_text(const Probe& probe, const Question& shared) {
  Probe tidy = probe;
  tidy.doc = join(words(probe.doc), " ");
  for (std::string* text : {&tidy.prelude, &tidy.code, &tidy.fallback, &tidy.define}) {
    if (contains(*text, "\n") && fits_literal_string(*text)) *text += "\n";
  }
  return exact_table_text(tidy, shared);
}

Question shared_settings(const Probes& probes) {
  std::vector<const Probe*> all;
  for (const auto& probe : probes) {
    if (is_code_or_header(probe)) all.push_back(&probe);
  }
  if (all.empty()) return {};
  const auto most = [&](auto has_it) {
    return 2 * static_cast<size_t>(std::ranges::count_if(all, has_it)) > all.size();
  };
  Question shared{.kind = Kind::code, .cflags = all[0]->cflags, .header_errors_are_no = true};
  shared.werror = true;
  shared.adds_werror = most(&Probe::adds_werror);
  shared.own_stack = most(&Probe::own_stack);
  shared.emit = most(&Probe::emit);
  shared.link = shared.emit && most(&Probe::link);
  // A missing header is a fault at the top of a file, and a no in a table. So only one that every
  // kernel has can move to the top.
  shared.own_includes = {"linux/kernel.h"};
  for (const Probe* probe : all) {
    shared.cflags.erase(std::ranges::mismatch(shared.cflags, probe->cflags).in1,
                        shared.cflags.end());
    if (probe->own_includes.empty() || probe->own_includes[0] != "linux/kernel.h")
      shared.own_includes.clear();
  }
  return shared;
}

std::string shared_settings_text(const Question& shared) {
  return stack_line(shared, {}) + compile_key_lines(shared, {});
}

std::string comment_text(std::string_view text) {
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

}  // namespace kfeat
