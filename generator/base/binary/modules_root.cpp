#include "base/binary/modules_root.hpp"

namespace kfeat {
namespace {

constexpr int kMaxLinks = 40;

// The root of the file system, if the folder is its lib/modules or a folder directly in that.
std::optional<fs::path> root_above(const fs::path& folder) {
  for (const fs::path& modules : {folder, folder.parent_path()}) {
    if (modules.filename() != "modules" || modules.parent_path().filename() != "lib") continue;
    const fs::path above = modules.parent_path().parent_path();
    return above.filename() == "usr" ? above.parent_path() : above;
  }
  return std::nullopt;
}

}  // namespace

ModulesRoot::ModulesRoot(const fs::path& folder, const std::string& release) {
  fs::path given = (fs::absolute(folder) / "").lexically_normal().parent_path();
  if (!root_above(given)) given = real_path(folder);
  if (const auto root = root_above(given)) {
    top_ = real_path(*root);
    given = follow(top_, given.lexically_relative(*root));
  } else {
    top_ = given;
  }
  if (!is_folder(given)) throw bad_input("--modules-root: {} is not a folder", folder.string());

  for (const char* below : {"lib/modules", "usr/lib/modules"}) {
    const fs::path modules = follow(top_, below);
    if (is_folder(follow(modules, release)) || (modules_.empty() && is_folder(modules)))
      modules_ = modules;
    if (is_folder(follow(modules, release))) break;
  }
  const bool is_release_folder = is_file(given / "modules.dep.bin");
  if (modules_.empty()) {
    only_modules_ = true;
    modules_ = top_ = is_release_folder ? given.parent_path() : given;
  }
  release_folder_ = in_modules(release);
  if (is_release_folder || !is_folder(release_folder_)) release_folder_ = given;
}

fs::path ModulesRoot::in_modules(const fs::path& name) const {
  return follow(modules_, name);
}

fs::path ModulesRoot::resolve_indexed(const fs::path& path) const {
  // libkmod puts the release's folder before a relative path. Only an old depmod writes others.
  return follow(release_folder_,
                is_within(path, release_folder_) ? path.lexically_relative(release_folder_) : path);
}

fs::path ModulesRoot::follow(const fs::path& at, const fs::path& path) const {
  int links = 0;
  return follow(at, path, links);
}

fs::path ModulesRoot::follow(fs::path at, const fs::path& path, int& links) const {
  fs::path rest = path.relative_path();
  if (path.is_absolute()) at = top_;
  for (const char* modules : {"/lib/modules", "/usr/lib/modules"}) {
    if (only_modules_ && is_within(path, modules)) rest = path.lexically_relative(modules);
  }
  for (const fs::path& part : rest) {
    if (part.empty() || part == "." || (part == ".." && at == top_)) continue;
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(at / part, not_a_link);
    if (not_a_link) {
      at = part == ".." ? at.parent_path() : at / part;
    } else if (++links > kMaxLinks) {
      throw broken("cannot follow {}: its links form a loop\nfix: repair the link",
                   (at / part).string());
    } else {
      at = follow(at, target, links);
    }
  }
  return at;
}

}  // namespace kfeat
