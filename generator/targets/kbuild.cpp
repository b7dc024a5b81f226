#include "targets/kbuild.hpp"

#include "process/shell.hpp"

namespace kfeat {
namespace {

void choose_clang(const Kernel& kernel, Variables& variables) {
  // Kbuild lets its command line override the configuration.
  const auto option = [&](const std::string& name) {
    return variables.contains(name) ? variables[name] : kernel.option(name);
  };
  if (option("CONFIG_CC_IS_CLANG") != "y" || variables.contains("CC") ||
      variables.contains("LLVM") || !get_env("LLVM").empty()) {
    return;
  }
  const auto major = parse_integer(option("CONFIG_CLANG_VERSION")).value_or(0) / 10000;
  std::string suffix = fmt::format("-{}", major);
  if (find_programs("clang" + suffix).empty()) suffix.clear();
  variables["CC"] = "clang" + suffix;
  if (option("CONFIG_LD_IS_LLD") == "y") variables["LLVM"] = suffix.empty() ? "1" : suffix;
}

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

const Strings& kbuild_variables() {
  static const Strings names = words(
      "NOSTDINC_FLAGS LINUXINCLUDE CLANG_FLAGS CFLAGS_MODULE SRCARCH KCONFIG_CONFIG quiet Q "
      "KFEAT_CPPFLAGS");
  return names;
}

const Strings& outer_build_variables() {
  static const Strings names = words(
      "MAKEFLAGS MFLAGS GNUMAKEFLAGS MAKELEVEL MAKEFILES MAKEOVERRIDES M MO O V C SUBDIRS "
      "KBUILD_EXTMOD KBUILD_EXTMOD_OUTPUT KBUILD_SRC KBUILD_OUTPUT KBUILD_VERBOSE KBUILD_CHECKSRC "
      "KBUILD_EXTRA_SYMBOLS KERNELRELEASE sub_make_done obj src srctree objtree srcroot "
      "abs_srctree abs_objtree building_out_of_srctree VPATH PWD OLDPWD LANGUAGE "
      "DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES GCC_EXTRA_DIAGNOSTIC_OUTPUT");
  return names;
}

Variables build_environment(Variables environment) {
  const bool inside_kbuild =
      environment.contains("sub_make_done") || environment.contains("objtree");
  std::erase_if(environment, [&](const auto& entry) {
    const std::string& name = entry.first;
    return has(outer_build_variables(), name) || name.starts_with("LC_") ||
           (inside_kbuild && (name.starts_with("KBUILD_") || has(kbuild_variables(), name)));
  });
  // Kbuild unsets LC_ALL again, and then LANG decides the language of diagnostics.
  environment["LC_ALL"] = environment["LANG"] = "C";
  environment["GCC_COLORS"] = "";
  // ccache's direct mode misses a new header that shadows an old one, and probes never repeat.
  environment["CCACHE_DISABLE"] = "1";
  return environment;
}

std::shared_ptr<const Variables> tool_environment(const fs::path& temporary) {
  auto environment = std::make_shared<Variables>(build_environment(current_environment()));
  if (!temporary.empty()) (*environment)["TMPDIR"] = temporary;
  return environment;
}

Kbuild::Kbuild(const Kernel& kernel, const std::optional<Ofed>& ofed, Variables variables)
    : variables_(std::move(variables)) {
  choose_clang(kernel, variables_);
  argv_ = {"make", "-C", kernel.objects};
  if (!is_file(kernel.objects / "Makefile") && !kernel.source.empty()) {
    argv_ = {"make", "-C", kernel.source, "O=" + kernel.objects.string()};
  }
  for (const auto& [name, value] : variables_) argv_.push_back(fmt::format("{}={}", name, value));
  // The same two lines as in kfeat.mk. Only NOSTDINC_FLAGS precedes the kernel's include path,
  // and the compat header must follow the kernel's own forced includes.
  if (ofed) {
    stack_rules_ = fmt::format("override NOSTDINC_FLAGS += {}\noverride KBUILD_CFLAGS += {}\n",
                               join(ofed->include_flags(), " "), join(ofed->compat_flags(), " "));
  }
}

Command Kbuild::command(const fs::path& folder, const std::string& goal) const {
  Command make{.argv = argv_, .cwd = folder, .env = tool_environment(folder)};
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
  return command(folder, fmt::format("{}{}", kProbeStem, suffix));
}

Strings Kbuild::identity() const {
  Strings parts = argv_;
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

Variables parse_make_variables(const Strings& assignments) {
  Variables variables;
  for (const auto& word : assignments) {
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    if (equals == std::string::npos || !is_identifier(replace_all(name, "-", "_"))) {
      throw bad_input("'{}' is neither an option nor a VAR=value for Kbuild", word);
    }
    if (has(Strings{"M", "MO", "O", "SUBDIRS", "KBUILD_EXTMOD", "KBUILD_OUTPUT"}, name)) {
      throw bad_input(
          "{}= is kfeat's to set; name the trees with --with-linux and --with-linux-obj", name);
    }
    variables[name] = word.substr(equals + 1);
  }
  return variables;
}

Variables read_make_table(const Toml& table) {
  Variables variables;
  for (const auto& entry : table.entries()) {
    const std::string value = entry.type == Toml::Type::integer ? entry.text : entry.string();
    try {
      variables.merge(parse_make_variables({entry.key + "=" + value}));
    } catch (const Error& error) {
      throw entry.error(error.what());
    }
  }
  return variables;
}

}  // namespace kfeat
