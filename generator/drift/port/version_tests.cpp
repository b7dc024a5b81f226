#include "drift/port/version_tests.hpp"

#include "target/compile/compiler.hpp"

namespace kfeat {
namespace {

constexpr std::string_view kFutureKernel =
    "#undef LINUX_VERSION_CODE\n#define LINUX_VERSION_CODE 0xffffff\n"
    "#undef LINUX_VERSION_MAJOR\n#define LINUX_VERSION_MAJOR 255\n"
    "#undef RHEL_MAJOR\n#undef RHEL_MINOR\n#undef RHEL_RELEASE\n#undef RHEL_RELEASE_CODE\n"
    "#undef RHEL_RELEASE_VERSION\n#undef CONFIG_SUSE_VERSION\n#undef CONFIG_SUSE_PATCHLEVEL\n";
constexpr std::string_view kFutureDistribution =
    "#define RHEL_MAJOR 255\n#define RHEL_MINOR 255\n#define RHEL_RELEASE_CODE 0xffff\n"
    "#define RHEL_RELEASE_VERSION(a, b) (((a) << 8) + (b))\n"
    "#define CONFIG_SUSE_VERSION 255\n#define CONFIG_SUSE_PATCHLEVEL 255\n";

Tokens part_of(const Tokens& tokens, size_t first, size_t end) {
  return {tokens.begin() + static_cast<long>(first), tokens.begin() + static_cast<long>(end)};
}

// Where each operand begins and ends, between the doubled marks that stand outside brackets.
std::vector<std::pair<size_t, size_t>> operands_of(const Tokens& tokens, std::string_view mark) {
  std::vector<std::pair<size_t, size_t>> operands = {{0, tokens.size()}};
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i] == "(") {
      i = closing_bracket(tokens, i);
    } else if (tokens[i] == "?") {
      return {{0, tokens.size()}};
    } else if (tokens[i] == mark && tokens[i + 1] == mark) {
      operands.back().second = i++;
      operands.emplace_back(i + 1, tokens.size());
    }
  }
  return operands;
}

std::string squeezed(const Tokens& tokens) {
  std::string text;
  for (const auto token : tokens) text += token == "(" || token == ")" ? "" : token;
  return text;
}

// The arguments of KERNEL_VERSION and of the driver's wrappers for it.
std::set<std::string> kernel_versions_in(const Tokens& tokens) {
  std::set<std::string> versions;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (is_identifier(tokens[i]) && tokens[i] != "defined" && tokens[i + 1] == "(" &&
        !contains_any(tokens[i], {"RHEL", "SLE_"}))
      versions.insert(squeezed(part_of(tokens, i + 1, closing_bracket(tokens, i + 1))));
  }
  return versions;
}

// What the definitions of one macro are made of.
struct MacroMakeup {
  std::set<std::string_view> in_body;
  std::set<std::string_view> in_conditions;  // Of those around the definitions.
  bool takes_arguments = false;

  void add(const Directive& definition, const std::vector<Directive>& directives) {
    const Tokens& tokens = definition.arguments;
    takes_arguments = tokens.size() > 1 && tokens[0].end() == tokens[1].begin();
    const Tokens head = part_of(tokens, 0, takes_arguments ? closing_bracket(tokens, 1) : 1);
    const auto add_names = [&](const Tokens& from, std::set<std::string_view>& to) {
      for (const auto token : from) {
        if (is_identifier(token) && token != "defined" && !has(head, token)) to.insert(token);
      }
    };
    add_names(tokens, in_body);
    for (const Directive* at = &definition; !is_unconditional(*at, directives);) {
      at = &directives[at->parent.value_or(0)];
      add_names(at->arguments, in_conditions);
    }
    in_conditions.erase("__KERNEL__");
  }
};

}  // namespace

bool is_unconditional(const Directive& directive, const std::vector<Directive>& all) {
  return !directive.parent ||
         (directive.parent == 0 && all[0].keyword == "ifndef" && all[1].keyword == "define");
}

Strings places_of(const BuildError& error) {
  Strings places = {error.place()};
  append(places, error.expanded_at);
  return places;
}

std::string VersionTest::condition() const {
  return join(words(replace_all(text, "\\\n", " ")), " ");
}

bool VersionTest::governs(const std::string& place) const {
  const size_t colon = place.rfind(':');
  const long long at = parse_integer(place.substr(colon + 1)).value_or(0);
  return at > line && at < endif_line && place.substr(0, colon) == file->path.native();
}

bool VersionTest::branch_has(bool newer, const Use& use) const {
  const uint32_t own_end = (*directives)[(*directives)[directive].branch_end.value()].line;
  return use.file == file && use.line > line && use.line < endif_line &&
         (use.line < own_end) == (newer == true_when_newer);
}

bool VersionTest::has_code_for(bool newer) const {
  const Directive& own = (*directives)[directive];
  const Directive& next = (*directives)[own.branch_end.value()];
  return newer == true_when_newer ? !c_tokens({own.text.end(), next.text.begin()}).empty()
                                  : next.line + 1 < endif_line;
}

VersionTests::VersionTests(const Uses& uses, const fs::path& folder)
    : versions_{"LINUX_VERSION_CODE",     "LINUX_VERSION_MAJOR", "LINUX_VERSION_PATCHLEVEL",
                "LINUX_VERSION_SUBLEVEL", "RHEL_MAJOR",          "RHEL_MINOR",
                "RHEL_RELEASE",           "RHEL_RELEASE_CODE",   "CONFIG_SUSE_KERNEL",
                "CONFIG_SUSE_PATCHLEVEL", "CONFIG_SUSE_VERSION"},
      helpers_{"KERNEL_VERSION", "RHEL_RELEASE_VERSION"} {
  for (const auto& file : uses.files) directives_[&file] = read_directives(file.text);
  find_own_macros();
  for (const auto& file : uses.files) {
    if (!is_within(real_path(file.path), real_path(folder))) continue;
    const auto& directives = directives_.at(&file);
    for (size_t i = 0; i < directives.size(); ++i) {
      size_t last = i;
      while (directives[last].branch_end) last = *directives[last].branch_end;
      if ((directives[i].keyword == "if" || directives[i].keyword == "elif") &&
          directives[last].keyword == "endif")
        find_in({&file, &directives, i, "", directives[i].line, directives[last].line},
                directives[i].arguments);
    }
  }
}

// A macro of the driver's counts if nothing but numbers and such macros decides its value.
void VersionTests::find_own_macros() {
  std::map<std::string_view, MacroMakeup> makeups;
  for (const auto& [file, directives] : directives_) {
    for (const auto& directive : directives) {
      if (directive.keyword == "define" && !directive.arguments.empty())
        makeups[directive.arguments[0]].add(directive, directives);
    }
  }
  const auto is_version = [&](auto name) { return versions_.contains(name); };
  const auto is_known = [&](auto name) { return is_version(name) || helpers_.contains(name); };
  for (bool grew = true; std::exchange(grew, false);) {
    for (const auto& [macro, made] : makeups) {
      // Such as SLE_VERSION(a, b, c), which is worked out from its arguments alone.
      const bool spells_one = made.takes_arguments && macro.starts_with("SLE_");
      if (is_known(macro) || (made.in_body.empty() && !spells_one) ||
          !std::ranges::all_of(made.in_body, is_known) ||
          !std::ranges::all_of(made.in_conditions, is_known))
        continue;
      const bool is_suses = macro == "SLE_VERSION_CODE";
      (is_suses || std::ranges::any_of(made.in_body, is_version) ? versions_ : helpers_)
          .insert(macro);
      grew = true;
    }
  }
  // The definitions keep the conditions around them.
  for (const auto& [file, directives] : directives_) {
    std::string text;
    bool defines_one = false;
    for (const auto& directive : directives) {
      const bool is_one = (directive.keyword == "define" || directive.keyword == "undef") &&
                          !directive.arguments.empty() &&
                          is_about_versions({directive.arguments[0]});
      if (is_one || is_conditional(directive.keyword)) text += fmt::format("{}\n", directive.text);
      defines_one = defines_one || is_one;
    }
    if (defines_one) own_macros_ += text;
  }
}

bool VersionTests::is_about_versions(const Tokens& tokens) const {
  return std::ranges::all_of(tokens, [&](auto token) {
    return !is_identifier(token) || token == "defined" || versions_.contains(token) ||
           helpers_.contains(token);
  });
}

// Each bound of a range is a test of its own, since each stands for another change. But
// `new || (a stable series' range) || ...` lists the places where one change has arrived.
bool VersionTests::is_one_test(const Tokens& tokens) const {
  if (!is_about_versions(tokens)) return false;
  std::set<size_t> counts;
  for (const auto& [first, end] : operands_of(tokens, "|"))
    counts.insert(kernel_versions_in(part_of(tokens, first, end)).size());
  return kernel_versions_in(tokens).size() < 2 || (counts.contains(1) && counts.contains(2));
}

void VersionTests::find_in(const VersionTest& where, const Tokens& condition) {
  if (condition.empty()) return;
  if (is_one_test(condition)) return add(where, condition);
  auto operands = operands_of(condition, "|");
  if (operands.size() == 1) operands = operands_of(condition, "&");
  if (operands.size() == 1) {
    const bool in_brackets =
        condition[0] == "(" && closing_bracket(condition, 0) + 1 == condition.size();
    if (in_brackets || condition[0] == "!")
      find_in(where, part_of(condition, 1, condition.size() - (in_brackets ? 1 : 0)));
    return;
  }
  for (size_t i = 0; i < operands.size(); ++i) {
    const size_t first = operands[i].first;
    while (i + 1 < operands.size() &&
           is_one_test(part_of(condition, first, operands[i + 1].second)))
      ++i;
    find_in(where, part_of(condition, first, operands[i].second));
  }
}

void VersionTests::add(VersionTest test, const Tokens& tokens) {
  bool reads_a_version = false;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const bool is_only_defined = (i > 0 && tokens[i - 1] == "defined") ||
                                 (i > 1 && tokens[i - 1] == "(" && tokens[i - 2] == "defined");
    reads_a_version = reads_a_version || (versions_.contains(tokens[i]) && !is_only_defined);
  }
  if (!reads_a_version) return;
  const std::set<std::string> kernels = kernel_versions_in(tokens);
  test.text = {tokens.front().begin(), tokens.back().end()};
  test.version = kernels.size() == 1 ? *kernels.begin() : squeezed(tokens);
  all.push_back(std::move(test));
}

TestValues VersionTests::evaluate(std::string_view overrides, const Toolchain& toolchain,
                                  Context& context) const {
  // A test that needs a macro which the target lacks is an error here, and so false. In the driver
  // it stands behind an #ifdef.
  CompileJob job{fmt::format("#include <linux/version.h>\n{}{}\nkfeat_code LINUX_VERSION_CODE\n",
                             overrides, own_macros_),
                 Stage::preprocess,
                 {"-P", "-w"}};
  job.to_standard_output = true;
  for (size_t i = 0; i < all.size(); ++i)
    job.source += fmt::format("#if {}\nkfeat_true {}\n#endif\n", all[i].text, i);
  TestValues values{std::vector<bool>(all.size())};
  Compiler compiler(toolchain, nullptr, context);
  compiler.submit(job, [&](const Compiled& compiled) {
    const Strings said = words(read_file(compiled.output));
    for (size_t i = 0; i + 1 < said.size(); ++i) {
      const long long number = parse_integer(said[i + 1]).value_or(0);
      if (said[i] == "kfeat_true") values.of_tests.at(static_cast<size_t>(number)) = true;
      if (said[i] == "kfeat_code") values.version_code = number;
    }
    if (!has(said, "kfeat_code"))
      throw broken("linux/version.h cannot be read in {}", toolchain.source_tree.string());
  });
  context.runner.wait();
  return values;
}

TestValues VersionTests::values_on(const Toolchain& toolchain, Context& context) const {
  return evaluate("", toolchain, context);
}

void VersionTests::find_directions(const Toolchain& toolchain, Context& context) {
  const std::string future(kFutureKernel);
  // RHEL's helper must exist for a test that also names the kernel's version to be read at all.
  const std::string helper = "#define RHEL_RELEASE_VERSION(a, b) (((a) << 8) + (b))\n";
  const TestValues mainline = evaluate(future + helper, toolchain, context);
  const TestValues distribution =
      evaluate(future + std::string(kFutureDistribution), toolchain, context);
  for (size_t i = 0; i < all.size(); ++i) {
    const bool names_kernel = contains_any(all[i].text, {"LINUX_VERSION", "KERNEL_VERSION"});
    all[i].true_when_newer = (names_kernel ? mainline : distribution).of_tests[i];
  }
}

}  // namespace kfeat
