#include "target/toolchain/user_space.hpp"

#include "base/process/shell.hpp"
#include "base/support/record.hpp"
#include "target/toolchain/inspection.hpp"

namespace kfeat {
namespace {

Strings shell_words(const std::string& text, const std::string& source) {
  const auto commands = shell_split(trim(text));
  if (!commands || commands->size() > 1)
    throw bad_input("{} is not a plain list of words: {}", source, text);
  return commands->empty() ? Strings() : commands->front();
}

}  // namespace

UserSpace::UserSpace(Variables variables, const std::string& sysroot, Context& context)
    : variables_(std::move(variables)), context_(context) {
  if (!sysroot.empty()) {
    sysroot_ = real_path(user_path(sysroot));
    if (!is_folder(sysroot_)) throw bad_input("--sysroot: {} is not a folder", sysroot);
  }
  variables_.merge(current_environment());
  if (sysroot_.empty()) return;
  // Left to itself, pkg-config would describe this machine's libraries.
  Strings folders;
  std::vector<fs::path> parents = list_folder(sysroot_ + "/usr/lib");
  for (const char* parent : {"/usr/lib64", "/usr/lib", "/usr/share"})
    parents.emplace_back(sysroot_ + parent);
  for (const auto& parent : parents) {
    if (is_folder(parent / "pkgconfig")) folders.push_back(parent / "pkgconfig");
  }
  variables_.try_emplace("PKG_CONFIG_LIBDIR", folders.empty() ? sysroot_ : join(folders, ":"));
  variables_.try_emplace("PKG_CONFIG_SYSROOT_DIR", sysroot_);
}

Strings UserSpace::setting(const std::string& name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? Strings() : shell_words(found->second, name);
}

Strings UserSpace::with_sysroot(Strings flags) const {
  for (auto& flag : flags) flag = replace_all(flag, "{sysroot}", sysroot_);
  return flags;
}

const LibraryFlags& UserSpace::ask_pkg_config(const std::string& module) {
  const auto [entry, added] = modules_.try_emplace(module);
  if (!added) return entry->second;
  Command program{setting("PKG_CONFIG"), "", std::make_shared<Variables>(variables_)};
  if (program.argv.empty()) program.argv = {"pkg-config"};
  const auto ask = [&](const char* option) {
    Command command = program;
    append(command.argv, {option, "--print-errors", module});
    Finished run = context_.runner.run(command);
    // --exists says no with status 1 and its reason. Flags end in a newline, even if there are
    // none.
    const bool whole = std::string_view(option) == "--exists"
                           ? run.ok() || (run.code == 1 && !run.err.empty() &&
                                          !contains(run.err, "ermission denied"))
                           : run.ok() && run.out.ends_with('\n');
    if (whole) return run;
    throw broken("'{}' {}: {}\nfix: install pkg-config, or repair that library's .pc file",
                 shell_join(command.argv), run.status(), first_error(run.err));
  };
  if (!ask("--exists").ok()) {
    // pkg-config takes a file that it cannot read for one that is not installed.
    append(program.argv, {"--variable=pc_path", "pkg-config"});
    const std::string folders = fmt::format("{}:{}", variables_["PKG_CONFIG_PATH"],
                                            variables_.contains("PKG_CONFIG_LIBDIR")
                                                ? variables_["PKG_CONFIG_LIBDIR"]
                                                : first_line(context_.runner.run(program).out));
    for (const auto folder : split(folders, ':')) {
      const fs::path file = fs::path(folder) / (module + ".pc");
      if (const auto text = folder.empty() ? std::nullopt : try_read(file);
          text && !contains(*text, "Version:"))
        throw broken("{} is empty or cut short\nfix: reinstall that library's development package",
                     file.string());
    }
    return entry->second = {.missing = module};
  }
  return entry->second = {shell_words(ask("--cflags").out, "pkg-config's output"),
                          shell_words(ask("--libs").out, "pkg-config's output")};
}

LibraryFlags UserSpace::flags_of(const Strings& modules) {
  LibraryFlags all;
  for (const auto& module : modules) {
    const LibraryFlags& flags = ask_pkg_config(module);
    if (!flags.missing.empty()) return flags;
    append(all.cflags, flags.cflags);
    append(all.libs, flags.libs);
  }
  return all;
}

const Toolchain& UserSpace::toolchain(const Strings& cflags) {
  if (const auto found = toolchains_.find(cflags); found != toolchains_.end()) return found->second;
  Toolchain toolchain{.cwd = fs::current_path()};
  Strings words = setting("CC");
  if (words.empty())
    words = {setting("CROSS_COMPILE").empty() ? "cc" : setting("CROSS_COMPILE")[0] + "gcc"};
  const auto first_flag = std::find_if(words.begin() + 1, words.end(),
                                       [](const auto& word) { return word.starts_with('-'); });
  toolchain.compiler = {words.begin(), first_flag};
  toolchain.flags = {first_flag, words.end()};
  if (!sysroot_.empty()) toolchain.flags.push_back("--sysroot=" + sysroot_);
  for (const Strings& more : {setting("CPPFLAGS"), setting("CFLAGS"), with_sysroot(cflags)})
    append(toolchain.flags, more);

  const Strings key = {"user", to_record(toolchain.compiler), to_record(toolchain.flags),
                       toolchain.cwd};
  const auto inspect = [&](Inputs& inputs) {
    inspect_compiler(toolchain, inputs, context_);
    return toolchain;
  };
  toolchains_[cflags] = cached_toolchain(key, context_, inspect, banner_);
  banner_ = toolchains_[cflags].banner;
  return toolchains_[cflags];
}

Strings UserSpace::link_flags(const Strings& libs) const {
  Strings flags = setting("LDFLAGS");
  append(flags, with_sysroot(libs));
  append(flags, setting("LIBS"));
  return flags;
}

}  // namespace kfeat
