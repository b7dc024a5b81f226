#include "targets/toolchain.hpp"

#include "ctext/preprocessed.hpp"
#include "process/shell.hpp"
#include "support/hash.hpp"
#include "targets/flags.hpp"
#include "targets/kbuild.hpp"

namespace kfeat {
namespace {

// A folder that does not exist is in neither list, so its absence is one of the `inputs`.
void read_search_path(Toolchain& toolchain, std::string_view verbose_output, Inputs& inputs) {
  std::vector<fs::path>* list = nullptr;
  for (const auto line : lines(verbose_output)) {
    if (line.starts_with("ignoring nonexistent directory \"")) {
      inputs.presence(toolchain.resolve(split(line, '"')[1]));
    } else if (line.starts_with("#include ") && contains(line, "search starts here")) {
      list = contains(line, "<...>") ? &toolchain.include_dirs : &toolchain.quote_dirs;
    } else if (line.starts_with("End of search list")) {
      list = nullptr;
    } else if (list != nullptr) {
      list->push_back(toolchain.resolve(trim(line)));
    }
  }
}

}  // namespace

Command compiler_command(const Toolchain& toolchain, const Strings& arguments,
                         const fs::path& temporary) {
  Command command{.argv = toolchain.compiler, .cwd = toolchain.cwd};
  append(command.argv, arguments);
  command.env = tool_environment(temporary);
  return command;
}

std::optional<fs::path> Toolchain::find_header(const std::string& name) const {
  for (const auto& dir : include_dirs) {
    if (is_file(dir / name)) return dir / name;
  }
  return std::nullopt;
}

std::string Toolchain::header_name(std::string_view file) const {
  const fs::path path = resolve(file);
  size_t longest = 0;
  for (const auto& dir : include_dirs) {
    if (is_within(path, dir) && path != dir) longest = std::max(longest, dir.native().size());
  }
  return longest == 0 ? "" : path.native().substr(longest + 1);
}

fs::path Toolchain::resolve(std::string_view path) const {
  while (path.starts_with("./")) path.remove_prefix(2);
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path == "." ? cwd : cwd / path;
}

std::vector<fs::path> Toolchain::search_dirs() const {
  std::vector<fs::path> dirs = quote_dirs;
  append(dirs, include_dirs);
  return dirs;
}

// The files and variables behind the compiler's words and flags.
static Inputs compiler_inputs(const Toolchain& toolchain) {
  Inputs inputs;
  for (const auto& word : toolchain.compiler) {
    if (contains(word, "/")) inputs.optional_content(toolchain.resolve(word));
    if (!word.starts_with('-')) inputs.program(word);
  }
  for (const auto& flag : toolchain.flags) {
    for (const std::string prefix : {"@", "-fplugin=", "-specs=", "--specs="}) {
      if (flag.starts_with(prefix))
        inputs.optional_content(toolchain.resolve(flag.substr(prefix.size())));
    }
  }
  // A forced include is sought in the working directory first.
  for (size_t i = 1; i < toolchain.flags.size(); ++i) {
    if (toolchain.flags[i - 1] == "-include" || toolchain.flags[i - 1] == "-imacros")
      inputs.presence(toolchain.resolve(toolchain.flags[i]));
  }
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "GCC_EXEC_PREFIX", "COMPILER_PATH",
                           "CCC_OVERRIDE_OPTIONS", "CCACHE_COMPILER", "CCACHE_CC", "CCACHE_PATH"}) {
    inputs.variable(name);
  }
  return inputs;
}

static std::string compiler_banner(const Toolchain& toolchain, Context& context) {
  const Finished version = context.runner.run(compiler_command(toolchain, {"--version"}));
  return version.ok() ? first_line(version.out) : "";
}

Toolchain cached_toolchain(const Strings& key, Context& context,
                           const std::function<Toolchain(Inputs&)>& make,
                           const std::string& banner) {
  if (const auto entry = context.cache.load(key)) {
    auto toolchain = from_record<Toolchain>(entry->value);
    // A wrapper may have another compiler behind it today.
    if (toolchain.banner == (banner.empty() ? compiler_banner(toolchain, context) : banner))
      return toolchain;
  }
  Inputs inputs;
  Toolchain toolchain = make(inputs);
  context.cache.store(key, {inputs, to_record(toolchain)});
  return toolchain;
}

void inspect_compiler(Toolchain& toolchain, Inputs& inputs, Context& context) {
  Strings arguments = without_forced_includes(without_unwanted_flags(toolchain.flags));
  append(arguments, {"-E", "-dM", "-v", "-x", "c", "/dev/null"});
  const Command command = compiler_command(toolchain, arguments);
  Finished listing;
  context.runner.submit(command, [&](Finished finished) { listing = std::move(finished); });
  toolchain.banner = compiler_banner(toolchain, context);
  const MacroTable macros(listing.out);
  const auto number = [&](const char* name) {
    return static_cast<int>(parse_integer(macros.definition(name).value_or("")).value_or(0));
  };
  toolchain.clang = number("__clang__") != 0;
  toolchain.major = number(toolchain.clang ? "__clang_major__" : "__GNUC__");
  toolchain.minor = number(toolchain.clang ? "__clang_minor__" : "__GNUC_MINOR__");
  Inputs own = compiler_inputs(toolchain);
  read_search_path(toolchain, listing.err, own);
  if (!listing.ok() || toolchain.major == 0 || toolchain.include_dirs.empty()) {
    throw broken(
        "the compiler {} does not answer as gcc or clang would: it {}\n{}\ncommand: {}\n"
        "fix: pass a working compiler as CC=...",
        join(toolchain.compiler, " "), listing.status(), first_error(listing.err),
        shell_join(command.argv));
  }
  // -v shows the program that does the compiling: cc1, or clang itself.
  for (const auto line : lines(listing.err)) {
    if (!line.starts_with(" /") && !line.starts_with(" \"/")) continue;
    const std::string program = replace_all(words(line)[0], "\"", "");
    if (is_file(program)) own.stamp(program);
  }
  toolchain.identity =
      digest_of(Strings{digest_of(toolchain.compiler), digest_of(toolchain.flags), toolchain.cwd,
                        toolchain.banner, context.cache.fingerprint(own)});
  inputs.names.merge(own.names);
}

}  // namespace kfeat
