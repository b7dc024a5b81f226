#include "target/toolchain/kbuild.hpp"

#include "base/process/shell.hpp"

namespace kfeat {
namespace {

// Kbuild doubles each '$'. It writes '#' as "$(pound)", and before Linux 4.17 as "\#".
std::string make_unescape(std::string_view text) {
  Strings parts;
  while (true) {
    const size_t end = text.find("$$");
    parts.push_back(replace_all(replace_all(text.substr(0, end), "\\#", "#"), "$(pound)", "#"));
    if (end == std::string_view::npos) return join(parts, "$");
    text.remove_prefix(end + 2);
  }
}

}  // namespace

std::shared_ptr<const Variables> tool_environment(const fs::path& temporary) {
  auto environment = std::make_shared<Variables>(build_environment(current_environment()));
  if (!temporary.empty()) (*environment)["TMPDIR"] = temporary;
  return environment;
}

// A test may fail in silence if it is a pipeline, but a plain compile must say why it failed.
const std::string_view kWatchedFlagTests =
    "try-run=$(shell TMP=$$TMPDIR/flag-test TMPO=$$TMPDIR/flag-test.o; "
    "if said=$$( ($(1)) 2>&1 >/dev/null ); then echo \"$(2)\"; else status=$$?; echo \"$(3)\"; "
    "case $(if $(findstring |,$(1)),,$(if $(findstring /dev/null,$(1)),compile)):$$status:$$said "
    "in "
    "(*:129:*|*:1[3-9][0-9]:*|compile:1:|compile:126:*|*Killed*|*Terminated*|*'out of memory'*|"
    "*'memory exhausted'*|*'Cannot allocate'*|*'No space left'*|*'Input/output error'*|"
    "*'Stale file'*|*'temporarily unavailable'*|*'cannot execute'*) "
    "echo \"error: Kbuild's test of a flag failed for another reason (status $$status):\" $$said "
    ">&2;; "
    "esac; fi)";

Kbuild::Kbuild(const Kernel& kernel, const std::optional<Ofed>& ofed, Variables variables,
               const Variables& unrecorded)
    : arguments_{"-C", kernel.objects},
      unrecorded_(assignments(unrecorded)),
      for_probes_{std::string(kWatchedFlagTests)},
      variables_(std::move(variables)) {
  if (!is_file(kernel.objects / "Makefile") && !kernel.source.empty())
    arguments_ = {"-C", kernel.source, "O=" + kernel.objects.string()};
  append(arguments_, assignments(variables_));
  // Once it is in the compile command, the user's -Werror cannot be told from the kernel's own.
  if (Strings flags = words(make_value(variables_, "KCFLAGS")); std::erase(flags, "-Werror") > 0)
    for_probes_.push_back("KCFLAGS=" + join(flags, " "));
  // The same two lines as in kfeat.mk. Only NOSTDINC_FLAGS precedes the kernel's include path,
  // and the compat header must follow the kernel's own forced includes.
  if (ofed) {
    stack_rules_ = fmt::format("override NOSTDINC_FLAGS += {}\noverride KBUILD_CFLAGS += {}\n",
                               join(ofed->include_flags(), " "), join(ofed->compat_flags(), " "));
  }
}

Command Kbuild::command(const fs::path& folder, const std::string& goal) const {
  Command make{.argv = {"make"}, .cwd = folder, .env = tool_environment(folder)};
  append(make.argv, arguments_);
  append(make.argv, unrecorded_);
  append(make.argv, {"M=" + folder.string(), goal});
  return make;
}

Command Kbuild::prepare(const fs::path& folder, std::string_view source, std::string_view suffix,
                        std::string_view rules) const {
  write_file(folder / fmt::format("{}.c", kProbeStem), source);
  const std::string makefile = fmt::format("obj-m := {}.o\nOBJECT_FILES_NON_STANDARD := y\n{}{}",
                                           kProbeStem, stack_rules_, rules);
  write_file(folder / "Kbuild", makefile);
  // RHEL 6 and 7 write here, and do not make the folder for a single object.
  fs::create_directory(folder / ".tmp_versions");
  Command make = command(folder, fmt::format("{}{}", kProbeStem, suffix));
  make.argv.insert(make.argv.end() - 2, for_probes_.begin(), for_probes_.end());
  return make;
}

Strings Kbuild::identity() const {
  Strings parts = arguments_;
  append(parts, unrecorded_);
  parts.push_back(stack_rules_);
  return parts;
}

std::optional<Strings> parse_cmd_file(std::string_view text, std::string_view source) {
  for (const auto line : lines(text)) {
    const size_t assign = line.find(" := ");
    if ((!line.starts_with("cmd_") && !line.starts_with("savedcmd_")) ||
        assign == std::string_view::npos) {
      continue;
    }
    const std::string shell_line = make_unescape(line.substr(assign + 4));
    for (const auto& command : shell_split(shell_line).value_or(std::vector<Strings>())) {
      const auto is_source = [&](const std::string& word) { return word.ends_with(source); };
      if (std::ranges::any_of(command, is_source)) return command;
    }
  }
  return std::nullopt;
}

std::string make_escape(std::string_view text) {
  return replace_all(replace_all(text, "$", "$$"), "#", "\\#");
}

}  // namespace kfeat
