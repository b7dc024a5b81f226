#include "drift/config_header.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "base/ctext/directives.hpp"
#include "base/ctext/includes.hpp"
#include "base/ctext/preprocessed.hpp"
#include "base/support/json.hpp"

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

// A definition as a result's value, which is written into JSON as it is.
std::string as_value(std::string_view definition) {
  return dump(Json(trim(definition)), -1);
}

// The macro as an answer. Where no number is expected, 0 is a no, and 1 or nothing is a yes.
Result as_result(const std::string& name, const std::string* definition, bool is_number) {
  const std::string number = definition != nullptr ? decimal_of(*definition) : "";
  Result result = Result::yes(is_number || number != "1" ? number : "");
  if (definition == nullptr || (number == "0" && !is_number)) result = Result::no("");
  if (definition != nullptr && number.empty() && !trim(*definition).empty())
    result.value = as_value(*definition);
  result.name = name;
  result.reason =
      definition != nullptr ? "#define " + name + *definition : name + " is not defined";
  return result;
}

const std::string* definition_in(const MacroDefinitions& macros, const std::string& name) {
  const auto found = macros.find(name);
  return found == macros.end() ? nullptr : &found->second;
}

void compare_definitions(const std::string& name, const MacroDefinitions& before,
                         const MacroDefinitions& after, Comparison& comparison) {
  const std::string* one = definition_in(before, name);
  const std::string* other = definition_in(after, name);
  ++comparison.compared;
  if (one == other || (one != nullptr && other != nullptr && c_tokens(*one) == c_tokens(*other)))
    return;
  ProbeChange change{as_result(name, one, false), as_result(name, other, false)};
  if (change.before.same_answer(change.after)) {
    if (one != nullptr) change.before.value = as_value(*one);
    if (other != nullptr) change.after.value = as_value(*other);
  }
  comparison.probes.push_back(std::move(change));
}

void add_definitions(std::string_view text, MacroDefinitions& macros) {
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

// The names that the text defines or undefines, even in a comment as Autoconf does.
std::set<std::string> names_set_in(std::string_view text) {
  std::set<std::string> names = {"defined"};
  const Strings all = words(replace_all(replace_all(text, "#", " "), "(", " "));
  for (size_t i = 1; i < all.size(); ++i) {
    if (all[i - 1] == "define" || all[i - 1] == "undef") names.insert(all[i]);
  }
  return names;
}

// Fills in `header.undecided_conditions` from one file. The preprocessor takes a name that is not
// `known` as 0, although the module's build may define it.
void find_undecided(std::string_view text, const fs::path& path, const std::set<std::string>& known,
                    HeaderMacros& header) {
  const std::string with_lf = replace_all(text, "\r\n", "\n");
  const auto directives = read_directives(with_lf);
  // For each directive, the undecided names in its own condition and in those that lead to it.
  std::vector<NamePlaces> undecided(directives.size());
  for (size_t i = 0; i < directives.size(); ++i) {
    const Directive& directive = directives[i];
    NamePlaces& names = undecided[i];
    if (directive.parent) names = undecided[*directive.parent];
    if (has_condition(directive.keyword)) {
      for (const auto token : directive.arguments) {
        const std::string name(token);
        if (is_identifier(name) && !known.contains(name))
          names.try_emplace(name, fmt::format("{}:{}", path.string(), directive.line));
        const auto indirect = header.undecided_conditions.find(name);
        if (indirect != header.undecided_conditions.end())
          names.insert(indirect->second.begin(), indirect->second.end());
      }
    } else if (has(Tokens{"define", "undef"}, directive.keyword) && directive.parent &&
               !directive.arguments.empty()) {
      header.undecided_conditions[std::string(directive.arguments[0])].insert(names.begin(),
                                                                              names.end());
    }
  }
}

// Throws if a macro in `compared` stands under a condition on an undecided name, unless that name
// is compared too.
void require_decided(const HeaderMacros& header, const std::set<std::string>& compared) {
  for (const auto& [macro, names] : header.undecided_conditions) {
    Strings unknown;
    for (const auto& entry : names) {
      if (!compared.contains(entry.first)) unknown.push_back(entry.first);
    }
    if (unknown.empty() || !compared.contains(macro)) continue;
    throw bad_input(
        "{0}: {1} depends on {2}, which the header does not define\n"
        "fix: say what the module's build has, as in CC='cc -D{3}=...' or CC='cc -U{3}'",
        names.at(unknown[0]), macro, join(unknown, " and "), unknown[0]);
  }
}

std::set<std::string> decided_macros(std::string_view text, const MacroDefinitions& defined) {
  std::set<std::string> decided;
  std::set<std::string> of_user_space;
  std::string comment;
  for (const auto line : lines(text)) {
    const Strings parts = words(replace_all(replace_all(line, "#", " # "), "/*", ""));
    if (parts.size() < 3 || parts[0] != "#") {
      comment = (contains(line, "/*") ? "" : comment) + std::string(line);
      continue;
    }
    if (parts[1] == "undef" && contains(line, "/*")) decided.insert(parts[2]);
    if (contains_any(comment,
                     {"to 1 if you have the", "to 1 if the system has the", "' is a member of"}) &&
        !contains_any(comment, {"<linux/", "<asm/", "<net/", "<rdma/", "kernel"}))
      of_user_space.insert(parts[2]);
    comment.clear();
  }
  for (const auto& [name, definition] : defined) {
    const bool is_guard = trim(definition).empty() && contains(text, "ifndef " + name);
    if (!is_guard) decided.insert(name);
  }
  for (const auto& name : of_user_space) decided.erase(name);
  return decided;
}

std::set<std::string> names_in(const HeaderMacros& header) {
  std::set<std::string> names;
  for (const auto& entry : header.defined) names.insert(entry.first);
  for (const auto& entry : header.undecided_conditions) names.insert(entry.first);
  return names;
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
  HeaderMacros header;
  const auto known = names_set_in(text + "\n" + run.out);
  find_undecided(text, path, known, header);
  for (const auto raw : lines(run.out)) {
    const OutputLine line = read_output_line(raw);
    if (!line.enters) continue;
    const fs::path included = path.parent_path() / line.name;
    find_undecided(try_read(included).value_or(""), included, known, header);
  }
  if (run.exited() && !run.ok() && contains(run.err, "error")) {
    // This is what the preprocessor says of a call of an unknown macro, such as KERNEL_VERSION().
    if (contains_any(run.err, {"binary operator", "function-like macro"}))
      require_decided(header, names_in(header));
    throw bad_input("{}", replace_all(first_error(run.err), "<stdin>", path.string()));
  }
  if (!run.ok() || !contains(run.out, "kfeat_end")) {
    throw broken("cannot preprocess {}: {} {}\nfix: install a C compiler, or name one in CC",
                 path.string(), command.argv[0], run.status());
  }
  if (!contains_any(text, {"define", "undef"}) || contains(text, std::string_view("\0", 1)))
    throw bad_input("{} is not a config header: it is not text, or mentions no macro",
                    path.string());
  add_definitions(run.out, header.defined);
  header.decided = decided_macros(text, header.defined);
  return header;
}

Comparison compare_with_header(const HeaderMacros& header, const Report& report) {
  Comparison comparison{.new_target = report.target};
  std::set<std::string> known;  // the macros that the report speaks of
  std::set<std::string> compared;
  MacroDefinitions possible;  // what any probe's `define` would give
  MacroDefinitions given;
  MacroDefinitions unknown;  // what the `define` of a probe that was not asked might have given
  for (const auto& result : report.results) {
    add_definitions(result.define, possible);
    if (result.answer == Answer::yes) add_definitions(result.define, given);
    if (result.not_asked) add_definitions(result.define, unknown);
    if (result.is_private) continue;
    const std::string macro = report.prefix + result.name;
    known.insert(macro);
    if (result.not_asked) {
      comparison.not_compared.push_back(result.name);
      continue;
    }
    const std::string* definition = definition_in(header.defined, macro);
    const Result theirs = as_result(macro, definition, !result.value.empty());
    const bool neither = theirs.answer == Answer::no && result.answer == Answer::skipped;
    ++comparison.compared;
    compared.insert(macro);
    if (!neither && !theirs.same_answer(result)) comparison.probes.push_back({theirs, result});
  }
  for (const auto& entry : possible) {
    known.insert(entry.first);
    if (unknown.contains(entry.first) && !given.contains(entry.first)) {
      comparison.not_compared.push_back(entry.first);
      continue;
    }
    compare_definitions(entry.first, header.defined, given, comparison);
    compared.insert(entry.first);
  }
  require_decided(header, compared);
  for (const auto& entry : header.defined) {
    if (!known.contains(entry.first)) comparison.only_old.push_back(entry.first);
  }
  const auto first_word = [](const std::string& name) {
    return name.substr(0, name.find('_') + 1);
  };
  std::set<std::string> first_words = {"HAVE_"};
  for (const auto& name : known) first_words.insert(first_word(name));
  first_words.erase("");
  for (const auto& name : header.decided) {
    if (!known.contains(name) && first_words.contains(first_word(name)))
      comparison.unprobed.push_back(name);
  }
  return comparison;
}

Comparison compare_headers(const HeaderMacros& before, const HeaderMacros& after) {
  Comparison comparison;
  std::set<std::string> all = names_in(before);
  all.merge(names_in(after));
  for (const HeaderMacros* side : {&before, &after}) require_decided(*side, all);
  for (const auto& name : all) {
    if (before.defined.contains(name) || after.defined.contains(name))
      compare_definitions(name, before.defined, after.defined, comparison);
  }
  return comparison;
}

}  // namespace kfeat
