#include "matrix/axes.hpp"

#include <fnmatch.h>
#include <glob.h>

#include <set>

#include "base/binary/archive.hpp"
#include "target/packages/companions.hpp"
#include "target/packages/packages.hpp"
#include "target/packages/unpacked.hpp"
#include "target/trees/kernel.hpp"
#include "target/trees/ofed.hpp"
#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

Strings matches(const std::string& pattern, const fs::path& base) {
  std::string folder;
  for (const char c : base.native())
    folder += (contains("*?[\\", {&c, 1}) ? "\\" : "") + std::string(1, c);
  glob_t found{};
  glob((folder / user_path(pattern)).c_str(), 0, nullptr, &found);
  Strings paths;
  for (size_t i = 0; i < found.gl_pathc; ++i)
    paths.push_back(fs::path(found.gl_pathv[i]).lexically_normal());
  globfree(&found);
  // The version is sought in what the pattern's first wildcard stands for, and in what follows.
  const std::string typed = (base / user_path(pattern)).lexically_normal();
  const size_t fixed = typed.rfind('/', typed.find_first_of("*?[", base.native().size())) + 1;
  sort_by_release(
      paths, [&](const std::string& path) { return path.substr(std::min(fixed, path.size())); });
  return paths;
}

// A damaged package must become a broken cell, not stop the whole matrix.
template <typename Step>
auto or_nothing(Step step) -> decltype(step()) {
  try {
    return step();
  } catch (const Error&) {
    return {};
  }
}

// Whether this is a sound package with no tree in it, as kernel-devel-matched and debuginfo are.
bool holds_no_tree(const std::string& path, bool kernels, Context& context) {
  if (!is_package(path)) return false;
  return or_nothing([&] {
    if (kernels && (!release_in_packages({path}, context).empty() || is_companion(path, context)))
      return false;
    return find_folders(unpacked(packages_in(path), context),
                        [&](const fs::path& dir) {
                          return kernels ? !release_of_tree(dir).empty()
                                         : is_file(dir / "include/rdma/rdma_cm.h");
                        })
        .empty();
  });
}

Strings trees_matching(const std::string& pattern, const fs::path& base, bool kernels,
                       Context& context) {
  Strings found = glob_matches(pattern, base, kernels);
  const char* wanted = kernels ? "configured kernel" : "OFED";
  std::erase_if(found, [&](const std::string& path) {
    if (!holds_no_tree(path, kernels, context)) return false;
    context.console.notice(
        fmt::format("{} is passed over: it holds no {}", printable(path), wanted));
    return true;
  });
  if (found.empty()) throw bad_input("'{}' matches no {}", printable(pattern), wanted);
  return found;
}

// The folders, packages and words that one typed value stands for.
Strings expand(const std::string& typed, const fs::path& base, bool kernels, Context& context) {
  return is_glob(typed) ? trees_matching(typed, base, kernels, context)
                        : Strings{anchored(typed, base)};
}

void add_once(std::vector<AxisValue>& values, AxisValue value) {
  if (std::ranges::find(values, value.option, &AxisValue::option) == values.end())
    values.push_back(std::move(value));
}

AxisValue stack_at(const std::string& value, Context& context) {
  if (!contains(value, "/")) return {value, value == "kernel" ? "" : "o2ib-" + value};
  const Ofed ofed = or_nothing([&] {
    const Strings packages = packages_in(value);
    return Ofed::open(!packages.empty() ? ofed_from_packages(packages, "", context)
                                        : fs::path(value));
  });
  return {value, ofed.version.empty() ? label_of(value) : "ofed-" + ofed.version, ofed.kernel};
}

// Only an OFED's files tell which kernel it was built for, so it is downloaded at once.
std::vector<AxisValue> stacks_named(const std::string& name, const Strings& repos,
                                    Context& context) {
  std::vector<AxisValue> stacks;
  for (const auto& tree : find_remote_trees(name, TreeKind::ofed, repos, context)) {
    download_packages(tree.packages, context);
    if (is_glob(name) && holds_no_tree(tree.files(), false, context)) {
      context.console.notice(
          fmt::format("{} is passed over: it holds no OFED", tree.packages[0].handle));
      continue;
    }
    stacks.push_back(stack_at(tree.files(), context));
    stacks.back().downloads = tree.packages;
  }
  if (stacks.empty()) throw bad_input("'{}' matches no OFED", printable(name));
  return stacks;
}

}  // namespace

std::vector<AxisValue> told_apart(std::vector<AxisValue> values) {
  std::map<std::pair<std::string, std::string>, std::vector<AxisValue*>> by_label;
  for (auto& value : values) by_label[{value.label, value.release}].push_back(&value);
  for (const auto& [label, alike] : by_label) {
    if (alike.size() == 1) continue;
    std::vector<fs::path> paths;
    for (AxisValue* value : alike) {
      const Strings packages = packages_in(value->option);
      paths.emplace_back(packages.empty() ? value->option : packages[0]);
      value->label = label_of(paths.back());
    }
    const auto repeated = [](const std::vector<AxisValue*>& group) {
      std::set<std::string> labels;
      for (const AxisValue* value : group) labels.insert(value->label);
      return labels.size() < group.size();
    };
    while (repeated(alike) && paths[0].parent_path().has_filename()) {
      for (size_t i = 0; i < alike.size(); ++i) {
        paths[i] = paths[i].parent_path();
        alike[i]->label = paths[i].filename().string() + "-" + alike[i]->label;
      }
    }
  }
  return values;
}

bool is_glob(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos;
}

std::string label_of(const fs::path& typed) {
  const fs::path path = typed.has_filename() ? typed : typed.parent_path();
  const fs::path name = is_package(path) ? path.stem() : path.filename();
  return name.extension() == ".tar" ? name.stem() : name;
}

std::string anchored(const std::string& typed, const fs::path& base) {
  const fs::path path = (base / user_path(typed)).lexically_normal();
  std::error_code ignored;
  const bool keyword = has(Strings{"auto", "yes", "no", "kernel"}, typed) || is_package_name(typed);
  return !keyword && (contains(typed, "/") || is_package(path) || fs::exists(path, ignored))
             ? path.string()
             : typed;
}

Strings glob_matches(const std::string& pattern, const fs::path& base, bool releases) {
  Strings found = matches(pattern, base);
  for (const auto& tree :
       found.empty() && releases ? installed_kernels() : std::vector<fs::path>()) {
    if (fnmatch(pattern.c_str(), release_of_tree(tree).c_str(), 0) == 0)
      found.push_back(release_of_tree(tree));
  }
  if (found.empty()) throw bad_input("nothing matches '{}'", printable(pattern));
  return found;
}

std::optional<AxisValue> kernel_at(const std::string& value, bool among_many, Context& context) {
  Strings packages = packages_in(value);
  if (packages.empty()) {
    const std::string release =
        or_nothing([&] { return open_kernel(value, "", context.console).release; });
    if (among_many && is_file(fs::path(value) / "include/linux/module.h") &&
        release_of_tree(value).empty()) {
      return std::nullopt;
    }
    return AxisValue{value, release.empty() ? label_of(value) : release, release};
  }
  const std::string release = or_nothing([&] { return release_in_packages(packages, context); });
  if (or_nothing([&] { return is_companion(value, context); })) return std::nullopt;
  if (Strings whole = or_nothing([&] { return with_companions(value, context); });
      packages.size() == 1 && !whole.empty())
    packages = std::move(whole);
  return AxisValue{join(packages, ","), release.empty() ? label_of(value) : release, release};
}

std::vector<AxisValue> kernels_named(const std::string& name, const Strings& repos,
                                     Context& context) {
  std::vector<AxisValue> kernels;
  for (const auto& tree : find_remote_trees(name, TreeKind::kernel, repos, context)) {
    const std::string& release = tree.packages[0].release;
    kernels.push_back({tree.files(), release, release, tree.packages});
  }
  return kernels;
}

std::vector<AxisValue> kernels_of(const Toml& entry, const CellSpec& base, Context& context) {
  std::vector<AxisValue> kernels;
  const bool among_many = is_glob(join(entry.strings(), ""));
  for (const auto& typed : entry.strings()) {
    at_place_of(entry, [&] {
      if (is_package_name(typed)) {
        for (auto& kernel : kernels_named(typed, base.target.repos, context))
          add_once(kernels, std::move(kernel));
        return;
      }
      for (const auto& value : expand(typed, base.project, true, context)) {
        if (auto kernel = kernel_at(value, among_many, context)) add_once(kernels, *kernel);
      }
    });
  }
  if (kernels.empty()) throw entry.error("none of these holds a kernel's configured headers");
  return told_apart(std::move(kernels));
}

std::vector<AxisValue> stacks_of(const Toml& entry, const CellSpec& base, Context& context) {
  std::vector<AxisValue> stacks;
  for (const auto& typed : entry.strings()) {
    at_place_of(entry, [&] {
      if (is_package_name(typed)) {
        for (auto& stack : stacks_named(typed, base.target.repos, context))
          add_once(stacks, std::move(stack));
        return;
      }
      for (const auto& value : expand(typed, base.project, false, context))
        add_once(stacks, stack_at(value, context));
    });
  }
  return told_apart(std::move(stacks));
}

}  // namespace kfeat
