#include "drift/port/patch.hpp"

#include "base/ctext/includes.hpp"

namespace kfeat {
namespace {

constexpr std::string_view kConfigHeader = "kfeat_config.h";

// The new text for each part of a file's `text`, by where the part begins and ends.
using Edits = std::map<std::pair<const char*, const char*>, std::string>;

// Whether the test's own branch is the one that needs the terms.
bool guards_needy_branch(const VersionTest& test, const Replacement& replacement) {
  return test.true_when_newer == replacement.newer;
}

void convert(const VersionTest& test, const Replacement& replacement, const std::string& prefix,
             Edits& edits) {
  const Directive& directive = (*test.directives)[test.directive];
  const bool is_whole = directive.arguments.front().begin() == test.text.begin() &&
                        directive.arguments.back().end() == test.text.end();
  const std::string condition = new_condition(test, replacement, prefix);
  const bool is_simple = replacement.terms.size() == 1 && !replacement.only_overrules;
  std::string comment = condition;
  if (is_whole && is_simple && directive.keyword == "if") {
    const bool negated = condition.starts_with('!');
    const std::string macro = prefix + replacement.terms[0].probe;
    edits[{directive.keyword.begin(), test.text.end()}] = (negated ? "ifndef " : "ifdef ") + macro;
    comment = (negated ? "!" : "") + macro;
  } else {
    // "#elif(" has no space of its own.
    const std::string lead = test.text.begin() == directive.keyword.end() ? " " : "";
    edits[{test.text.begin(), test.text.end()}] =
        lead + (is_whole || is_simple ? condition : "(" + condition + ")");
  }
  // A comment on the #else or the #endif that repeats the old condition would now mislead.
  if (!is_whole || replacement.only_overrules || directive.keyword != "if") return;
  const std::string_view text = test.file->text;
  for (auto at = directive.branch_end; at; at = (*test.directives)[*at].branch_end) {
    const Directive& later = (*test.directives)[*at];
    if (has_condition(later.keyword)) return;
    std::string_view rest(later.text.end(), text.end());
    rest = trim(rest.substr(0, rest.find('\n')));
    const bool is_block = rest.starts_with("/*") && rest.find("*/") == rest.size() - 2;
    const auto is_its_word = [&](const std::string& word) {
      return is_digit(word[0]) || word == "if" || contains(test.text, word);
    };
    if (!contains(rest, "_VERSION") || !std::ranges::all_of(identifiers_in(rest), is_its_word) ||
        (!is_block && !rest.starts_with("//")))
      continue;
    const std::string said = later.keyword == "endif"   ? comment
                             : !is_simple               ? "!(" + comment + ")"
                             : comment.starts_with('!') ? comment.substr(1)
                                                        : "!" + comment;
    edits[{rest.begin(), rest.end()}] = is_block ? "/* " + said + " */" : "// " + said;
  }
}

bool stands_within(size_t inner, std::optional<size_t> branch,
                   const std::vector<Directive>& directives) {
  for (auto at = directives[inner].parent; at && branch; at = directives[*at].parent) {
    // An #elif has the branch that it ends for a parent, and does not stand in it.
    if (at == branch) return directives[*at].branch_end > inner;
  }
  return !branch;
}

// The config header goes after an #include that all the converted tests come after, on every
// kernel; best after that of linux/version.h, and within `#ifdef __KERNEL__` if they are. Without
// one, it goes before the file's first token. `providers` are the driver's headers that always
// include it before any other of the driver's, and so spare a file a line of its own.
void add_include(const std::vector<const VersionTest*>& converted, const fs::path& folder,
                 std::set<fs::path>& providers, Edits& edits) {
  const SourceFile& file = *converted[0]->file;
  const auto& directives = *converted[0]->directives;
  const Directive* after = nullptr;
  for (size_t i = 0; i < directives.size(); ++i) {
    const Directive& directive = directives[i];
    const bool is_kernels_part =
        has_condition(directive.keyword) && has(directive.arguments, "__KERNEL__");
    const auto comes_after = [&](const VersionTest* test) {
      return i < test->directive &&
             stands_within(test->directive, is_kernels_part ? i : directive.parent, directives);
    };
    if ((directive.keyword != "include" && !is_kernels_part) ||
        !std::ranges::all_of(converted, comes_after))
      continue;
    for (const auto& reference : header_references(directive.text)) {
      if (reference.name.ends_with(kConfigHeader) ||
          providers.contains(real_path(file.path.parent_path() / reference.name)))
        return;
    }
    if (after == nullptr || after->keyword != "include" || is_kernels_part ||
        contains(directive.text, "linux/version.h"))
      after = &directive;
  }
  const auto is_own_include = [](const Directive& directive) {
    return directive.keyword == "include" && !contains(directive.text, "<linux/");
  };
  if (after == nullptr || (after->keyword == "include" && is_unconditional(*after, directives) &&
                           std::none_of(directives.data(), after + 1, is_own_include)))
    providers.insert(real_path(file.path));
  const std::string line =
      fmt::format("#include \"{}\"\n", (real_path(folder) / kConfigHeader)
                                           .lexically_relative(real_path(file.path).parent_path())
                                           .string());
  const std::string_view text = file.text;
  CLexer lexer(after == nullptr ? text : std::string_view(after->text.end(), text.end()));
  const char* next = lexer.rest().begin();
  // It goes on the line after the #include, unless a comment runs over that line's end.
  const char* place = next;
  while (place > text.begin() && (place[-1] == ' ' || place[-1] == '\t')) --place;
  if (after != nullptr) {
    const std::string_view gap(after->text.end(), next);
    const std::string_view own = gap.substr(0, gap.find('\n') + 1);
    if (!contains(own, "/*") || contains(own, "*/")) place = own.end();
  }
  edits[{place, place}] = (place == text.begin() || place[-1] == '\n' ? "" : "\n") + line;
}

// The edits were made on the text without its byte-order mark and carriage returns.
std::string with_edits(const SourceFile& file, const Edits& edits) {
  const std::string raw = read_file(file.path);
  const bool has_returns =
      2 * (raw.size() - file.text.size()) > static_cast<size_t>(std::ranges::count(raw, '\n'));
  size_t at = raw.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  std::string edited = raw.substr(0, at);
  const char* read = file.text.data();
  const auto advance = [&](const char* to) {
    const size_t from = at;
    for (; read < to; ++read) at += raw.compare(at, 2, "\r\n") == 0 ? 2 : 1;
    return raw.substr(from, at - from);
  };
  for (const auto& [span, text] : edits) {
    edited += advance(span.first);
    advance(span.second);
    edited += has_returns && contains(raw, "\r\n") ? replace_all(text, "\n", "\r\n") : text;
  }
  return edited + raw.substr(at);
}

}  // namespace

std::string new_condition(const VersionTest& test, const Replacement& replacement,
                          const std::string& prefix) {
  const bool needy = guards_needy_branch(test, replacement);
  Strings parts;
  if (replacement.only_overrules) {
    const bool is_compound = contains_any(test.text, {"||", "&&", "?"});
    parts.push_back(fmt::format(fmt::runtime(is_compound ? "({})" : "{}"), test.text));
  }
  for (const auto& term : replacement.terms)
    parts.push_back(
        fmt::format("{}defined({}{})", term.wants_yes == needy ? "" : "!", prefix, term.probe));
  return join(parts, needy ? " && " : " || ");
}

Variables converted_files(const std::vector<Replacement>& replacements, const VersionTests& tests,
                          const fs::path& folder, const std::string& prefix) {
  std::map<fs::path, std::pair<Edits, std::vector<const VersionTest*>>> by_file;
  for (const auto& replacement : replacements) {
    for (const size_t index : replacement.tests) {
      const VersionTest& test = tests.all[index];
      convert(test, replacement, prefix, by_file[test.file->path].first);
      by_file[test.file->path].second.push_back(&test);
    }
  }
  Variables files;
  std::set<fs::path> providers;
  for (const bool headers : {true, false}) {
    for (auto& [path, entry] : by_file) {
      if ((path.extension() == ".h") != headers) continue;
      add_include(entry.second, folder, providers, entry.first);
      files[path] = with_edits(*entry.second[0]->file, entry.first);
    }
  }
  return files;
}

std::string patch_text(const Variables& files, const fs::path& folder, Context& context) {
  std::string patch;
  for (const auto& [path, content] : files) {
    const std::string name = real_path(path).lexically_relative(real_path(folder));
    const Finished diff =
        context.runner.run({.argv = {"diff", "-u", "--text", "--label", "a/" + name, "--label",
                                     "b/" + name, "--", path, "-"},
                            .env = tool_environment(""),
                            .input = content});
    if (diff.code != 1)
      throw broken("diff {}: {}\nfix: install diffutils", diff.status(), first_error(diff.err));
    patch += diff.out;
  }
  return patch;
}

}  // namespace kfeat
