#include "target/toolchain/toolchain.hpp"

#include "target/toolchain/kbuild.hpp"

namespace kfeat {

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

}  // namespace kfeat
