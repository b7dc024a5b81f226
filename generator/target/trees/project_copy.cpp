#include "target/trees/project_copy.hpp"

#include "base/binary/archive.hpp"
#include "base/process/signals.hpp"
#include "target/trees/stack.hpp"

namespace kfeat {
namespace {

constexpr uintmax_t kMaxBytes = uintmax_t{2} << 30;

class Copier {
 public:
  Copier(fs::path root, const std::vector<fs::path>& skipped)
      : root_(std::move(root)), skipped_(skipped) {}

  void copy_folder(const fs::path& from, const fs::path& to) {
    fs::create_directories(to);
    open_.push_back(real_path(from));
    for (const auto& path : list_folder(from)) copy(path, to / path.filename());
    open_.pop_back();
  }

 private:
  void copy(const fs::path& path, const fs::path& to) {
    check_interrupt();
    const fs::path real = real_path(path);
    // Without its .cmd files Kbuild builds every object anew.
    if (has(skipped_, real) || path.filename() == ".git" || path.extension() == ".ko" ||
        (path.extension() == ".cmd" && path.filename().string().starts_with('.')) ||
        (is_folder(path / "cells") &&
         (is_file(path / "matrix.json") || is_file(path / "cells/.kfeat-cells")))) {
      return;
    }
    const bool encloses =
        std::ranges::any_of(open_, [&](const fs::path& dir) { return is_within(dir, real); });
    if (fs::is_symlink(path) && is_within(real, root_) &&
        is_within(real_path(path.parent_path()), root_)) {
      fs::create_symlink(real.lexically_relative(real_path(path.parent_path())), to);
    } else if (encloses || is_package(path) || is_kernel_tree(path) ||
               is_file(path / "include/rdma/rdma_cm.h")) {
      fs::create_symlink(real, to);
    } else if (is_folder(path)) {
      copy_folder(path, to);
    } else if (is_file(path)) {
      bytes_ += fs::file_size(path);
      if (bytes_ > kMaxBytes) {
        throw bad_input(
            "{} holds more than the {} GiB that kfeat copies to build in\nfix: name a folder that "
            "holds little but the driver, or move the matrix file there",
            root_.string(), kMaxBytes >> 30);
      }
      fs::copy_file(path, to);
      fs::permissions(to, fs::perms::owner_write, fs::perm_options::add);
      fs::last_write_time(to, fs::last_write_time(path));
    }
  }

  fs::path root_;
  const std::vector<fs::path>& skipped_;
  std::vector<fs::path> open_;
  uintmax_t bytes_ = 0;
};

}  // namespace

void copy_project(const fs::path& from, const fs::path& to, const std::vector<fs::path>& skipped) {
  Copier(real_path(from), skipped).copy_folder(from, to);
}

}  // namespace kfeat
