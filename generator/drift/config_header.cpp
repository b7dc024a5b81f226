#include "drift/config_header.hpp"

#include "ctext/includes.hpp"
#include "ctext/preprocessed.hpp"

namespace kfeat {
namespace {

// The integer in decimal, however C spells it; empty for anything else.
std::string decimal_of(std::string_view definition) {
  std::string text;
  for (const auto token : c_tokens(definition)) text += token == "(" || token == ")" ? "" : token;
  const size_t sign = text.starts_with('-') ? 1 : 0;
  if (text.size() == sign || !is_digit(text[sign])) return "";
  char* end = nullptr;
  const unsigned long long number = std::strtoull(text.c_str() + sign, &end, 0);
  if (std::string_view(end).find_first_not_of("uUlL") != std::string_view::npos) return "";
  return fmt::format("{}{}", number == 0 ? "" : text.substr(0, sign), number);
}

// The macro as an answer. Where no number is expected, 0 is a no, and 1 or nothing is a yes.
Result as_result(const std::string& name, const std::string* definition, bool is_number) {
  const std::string number = definition != nullptr ? decimal_of(*definition) : "";
  Result result = Result::yes(is_number || number != "1" ? number : "");
  if (definition == nullptr || (number == "0" && !is_number)) result = Result::no("");
  result.name = name;
  result.reason =
      definition != nullptr ? "#define " + name + *definition : name + " is not defined";
  return result;
}

const std::string* definition_in(const HeaderMacros& macros, const std::string& name) {
  const auto found = macros.find(name);
  return found == macros.end() ? nullptr : &found->second;
}

void compare_definitions(const std::string& name, const HeaderMacros& before,
                         const HeaderMacros& after, Comparison& comparison) {
  const std::string* one = definition_in(before, name);
  const std::string* other = definition_in(after, name);
  ++comparison.compared;
  if (one == other || (one != nullptr && other != nullptr && c_tokens(*one) == c_tokens(*other)))
    return;
  comparison.probes.push_back({as_result(name, one, false), as_result(name, other, false)});
}

void add_definitions(std::string_view text, HeaderMacros& macros) {
  bool predefined = false;
  const std::string joined = replace_all(text, "\\\n", "");
  for (const auto raw : lines(joined)) {
    const OutputLine line = read_output_line(raw);
    using Kind = OutputLine::Kind;
    if (line.kind == Kind::line_marker)
      predefined = line.name.starts_with('<') && line.name != "<stdin>";
    if (line.kind == Kind::define && !predefined) macros[std::string(line.name)] = line.text;
    if (line.kind == Kind::undef) macros.erase(std::string(line.name));
  }
}

}  // namespace

HeaderMacros read_config_header(const fs::path& path, Context& context) {
  std::string text = read_input(path);
  for (const auto& reference : header_references(text)) {
    const size_t size = reference.end - reference.begin;
    if (reference.is_plain_include()) text.replace(reference.begin, size, size, ' ');
  }
  Command command{words(get_env("CC", "cc")), fs::absolute(path).parent_path()};
  append(command.argv, {"-E", "-dD", "-undef", "-nostdinc", "-x", "c", "-"});
  command.input = text + "\n\nkfeat_end\n";
  const Finished run = context.runner.run(command);
  if (run.exited() && !run.ok() && contains(run.err, "error"))
    throw bad_input("{}", replace_all(first_error(run.err), "<stdin>", path.string()));
  if (!run.ok() || !contains(run.out, "kfeat_end")) {
    throw broken("cannot preprocess {}: {} {}\nfix: install a C compiler, or name one in CC",
                 path.string(), command.argv[0], run.status());
  }
  if (!contains_any(text, {"define", "undef"}) || contains(text, std::string_view("\0", 1)))
    throw bad_input("{} is not a config header: it is not text, or mentions no macro",
                    path.string());
  HeaderMacros macros;
  add_definitions(run.out, macros);
  return macros;
}

Comparison compare_with_header(const HeaderMacros& header, const Report& report) {
  Comparison comparison{.new_target = report.target};
  HeaderMacros others = header;
  HeaderMacros possible;  // what any probe's `define` would give
  HeaderMacros given;
  HeaderMacros unknown;  // what the `define` of a probe that was not asked might have given
  for (const auto& result : report.results) {
    add_definitions(result.define, possible);
    if (result.answer == Answer::yes) add_definitions(result.define, given);
    if (result.not_asked) add_definitions(result.define, unknown);
    if (result.is_private) continue;
    const std::string macro = report.prefix + result.name;
    others.erase(macro);
    if (result.not_asked) {
      comparison.not_compared.push_back(result.name);
      continue;
    }
    const std::string* definition = definition_in(header, macro);
    const Result theirs = as_result(macro, definition, !result.value.empty());
    const bool is_plain =
        definition == nullptr || trim(*definition).empty() || !decimal_of(*definition).empty();
    const bool neither = theirs.answer == Answer::no && result.answer == Answer::skipped;
    ++comparison.compared;
    if (!neither && (!theirs.same_answer(result) || !is_plain))
      comparison.probes.push_back({theirs, result});
  }
  for (const auto& entry : possible) {
    if (unknown.contains(entry.first) && !given.contains(entry.first)) {
      comparison.not_compared.push_back(entry.first);
    } else {
      compare_definitions(entry.first, header, given, comparison);
    }
    others.erase(entry.first);
  }
  for (const auto& entry : others) comparison.only_old.push_back(entry.first);
  return comparison;
}

Comparison compare_headers(const HeaderMacros& before, const HeaderMacros& after) {
  Comparison comparison;
  HeaderMacros all = before;
  all.insert(after.begin(), after.end());
  for (const auto& entry : all) compare_definitions(entry.first, before, after, comparison);
  return comparison;
}

}  // namespace kfeat
