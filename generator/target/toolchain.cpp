#include "target/toolchain.hpp"

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/record.hpp"
#include "support/shell.hpp"
#include "target/flags.hpp"
#include "target/kbuild.hpp"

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

int macro_number(std::string_view macros, std::string_view name) {
  const size_t at = macros.find(fmt::format("#define {} ", name));
  if (at == std::string_view::npos) return 0;
  const Strings parts = words(first_line(macros.substr(at)));
  return static_cast<int>(parse_integer(parts.back()).value_or(0));
}

}  // namespace

Command compiler_command(const Toolchain& toolchain, const Strings& arguments) {
  Command command{.argv = toolchain.compiler, .cwd = toolchain.cwd};
  append(command.argv, arguments);
  command.env = std::make_shared<Variables>(build_environment(current_environment()));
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

Inputs compiler_inputs(const Toolchain& toolchain) {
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

std::string compiler_banner(const Toolchain& toolchain, Workshop& shop) {
  const Finished version = shop.runner.run(compiler_command(toolchain, {"--version"}));
  return version.ok() ? first_line(version.out) : "";
}

void inspect_compiler(Toolchain& toolchain, Inputs& inputs, Workshop& shop) {
  Strings arguments = without_forced_includes(without_diagnostic_flags(toolchain.flags));
  append(arguments, {"-E", "-dM", "-v", "-x", "c", "/dev/null"});
  const Command command = compiler_command(toolchain, arguments);
  Finished listing;
  shop.runner.submit(command, [&](Finished finished) { listing = std::move(finished); });
  toolchain.banner = compiler_banner(toolchain, shop);
  toolchain.clang = macro_number(listing.out, "__clang__") != 0;
  toolchain.major = macro_number(listing.out, toolchain.clang ? "__clang_major__" : "__GNUC__");
  toolchain.minor =
      macro_number(listing.out, toolchain.clang ? "__clang_minor__" : "__GNUC_MINOR__");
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
      digest_parts({digest_parts(toolchain.compiler), digest_parts(toolchain.flags), toolchain.cwd,
                    toolchain.banner, shop.cache.fingerprint(own)});
  inputs.names.merge(own.names);
}

std::string serialize(const Toolchain& t) {
  return pack_record({pack_record(t.compiler), pack_record(t.flags), t.cwd, t.source_tree, t.banner,
                      t.clang ? "clang" : "", std::to_string(t.major), std::to_string(t.minor),
                      pack_record({t.include_dirs.begin(), t.include_dirs.end()}), t.identity,
                      pack_record({t.quote_dirs.begin(), t.quote_dirs.end()})});
}

Toolchain deserialize_toolchain(std::string_view text) {
  const Strings f = unpack_record(text, 11);
  const Strings dirs = unpack_record(f[8]);
  const Strings quoted = unpack_record(f[10]);
  const auto number = [](const std::string& field) {
    return static_cast<int>(parse_integer(field).value_or(0));
  };
  return {unpack_record(f[0]),
          unpack_record(f[1]),
          f[2],
          f[3],
          f[4],
          !f[5].empty(),
          number(f[6]),
          number(f[7]),
          {dirs.begin(), dirs.end()},
          f[9],
          {quoted.begin(), quoted.end()}};
}

}  // namespace kfeat
