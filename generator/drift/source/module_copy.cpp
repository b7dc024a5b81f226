#include "drift/source/module_copy.hpp"

#include "target/toolchain/kbuild.hpp"
#include "target/trees/project_copy.hpp"

namespace kfeat {
namespace {

// How many "../" in a Kbuild file still lead from the copy to the module's neighbours.
constexpr int kMirroredLevels = 4;

// Makes `to` a folder of links to what `from` holds. A name that `to` has already is left alone.
void link_entries(const fs::path& from, const fs::path& to) {
  fs::create_directories(to);
  std::error_code unreadable;  // The compiler could not list that folder either.
  for (const auto& entry : fs::directory_iterator(from, unreadable)) {
    const fs::path link = to / entry.path().filename();
    if (!fs::exists(link)) fs::create_symlink(entry.path(), link);
  }
}

// Makes a place for the copy of `folder` below `root`, with links to its neighbours around it.
fs::path mirror_neighbours(const fs::path& folder, const fs::path& root, int levels) {
  if (levels == 0 || folder == folder.parent_path()) return root;
  const fs::path parent = mirror_neighbours(folder.parent_path(), root, levels - 1);
  fs::path place = parent / (is_make_safe(folder.filename()) ? folder.filename() : "kfeat-module");
  fs::create_directories(place);
  link_entries(folder.parent_path(), parent);
  return place;
}

// The paths with "../" that the Kbuild files below `copy` spell, other than in flags.
std::set<fs::path> named_neighbours(const fs::path& copy) {
  std::set<fs::path> paths;
  for (const auto& entry : fs::recursive_directory_iterator(copy)) {
    const fs::path name = entry.path().filename();
    if (name.stem() != "Kbuild" && name.stem() != "Makefile" && name.extension() != ".mk") continue;
    if (!is_file(entry.path())) continue;
    for (const auto& word : words(replace_all(read_file(entry.path()), ":", " "))) {
      const size_t up = word.find("../");
      if (up != std::string::npos && !word.starts_with('-'))
        paths.insert((entry.path().parent_path() / word.substr(up)).lexically_normal());
    }
  }
  return paths;
}

// Make would write through a link into the user's own folder. So each link on the way to `path`
// becomes a folder of links, and the file itself a copy.
void detach(const fs::path& path, const fs::path& root) {
  fs::path at = root;
  for (const auto& step : path.parent_path().lexically_relative(root)) {
    at /= step;
    if (!is_folder(at)) return;
    if (!fs::is_symlink(at)) continue;
    const fs::path real = real_path(at);
    fs::remove(at);
    link_entries(real, at);
    for (const auto& entry : list_folder(at)) {
      if (entry.extension() == ".cmd") fs::remove(entry);
    }
  }
  if (!fs::is_symlink(path) || !is_file(path)) return;
  const fs::path real = real_path(path);
  fs::remove(path);
  fs::copy_file(real, path);
  fs::permissions(path, fs::perms::owner_write, fs::perm_options::add);
  fs::last_write_time(path, fs::last_write_time(real));
}

// What an earlier build made from a C file shows nothing about this one.
void remove_old_objects(const fs::path& root) {
  std::vector<fs::path> objects;
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    fs::path path = entry.path();
    if (path.extension() == ".o" && is_file(path.replace_extension(".c")))
      objects.push_back(entry.path());
  }
  for (const auto& object : objects) fs::remove(object);
}

}  // namespace

fs::path copy_module(const fs::path& folder, const fs::path& root, const fs::path& scratch) {
  fs::path copy = mirror_neighbours(real_path(folder), root, kMirroredLevels);
  copy_project(folder, copy, {scratch});
  for (const auto& path : named_neighbours(copy)) {
    if (is_within(path, root) && !is_within(path, copy)) detach(path, root);
  }
  remove_old_objects(root);
  return copy;
}

}  // namespace kfeat
