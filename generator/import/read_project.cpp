#include "import/read_project.hpp"

#include "import/autoconf/autoconf_project.hpp"
#include "import/checks/known_projects.hpp"
#include "import/cmake/cmake_project.hpp"

namespace kfeat {
namespace {

constexpr int kDeepestFolder = 6;

bool is_autoconf_file(const fs::path& path) {
  return has_suffix(path, ".m4") || path.filename() == "configure.ac" ||
         path.filename() == "configure.in";
}

bool is_cmake_file(const fs::path& path) {
  return has_suffix(path, ".cmake") || path.filename() == "CMakeLists.txt";
}

// Hidden folders, links to folders, and CMake's build trees are not the project's source.
void collect_build_files(const fs::path& folder, int depth, std::vector<fs::path>& files) {
  for (const auto& path : list_folder(folder)) {
    if (path.filename().native().starts_with('.')) continue;
    if (is_file(path) && (is_autoconf_file(path) || is_cmake_file(path))) files.push_back(path);
    if (depth > 0 && is_folder(path) && !fs::is_symlink(path) && !is_file(path / "CMakeCache.txt"))
      collect_build_files(path, depth - 1, files);
  }
}

// The nearest folder at or above the file, within `top`, from which its build system starts.
fs::path root_of(const fs::path& file, const fs::path& top) {
  for (fs::path folder = file.parent_path(); folder != top; folder = folder.parent_path()) {
    const std::string lists = lower_case(try_read(folder / "CMakeLists.txt").value_or(""));
    if (is_cmake_file(file) ? contains_any(lists, {"project(", "project ("})
                            : is_file(folder / "configure.ac") || is_file(folder / "configure.in"))
      return folder;
  }
  return top;
}

}  // namespace

ProjectChecks read_project(const fs::path& folder, const ImportOptions& options, Context& context) {
  const fs::path top = real_path(folder);
  std::vector<fs::path> files;
  collect_build_files(top, kDeepestFolder, files);
  Strings macros = known_autoconf_macros();
  Strings functions;
  for (const auto& entry : known_projects().cmake) functions.push_back(entry.first);
  for (const auto& wrapper : options.wrappers) {
    macros.push_back(wrapper.name);
    functions.push_back(lower_case(wrapper.name));
  }
  // A project is told by its root, and by whether it uses CMake.
  std::map<std::pair<fs::path, bool>, Project> projects;
  Strings roots;
  for (const auto& file : files) {
    const bool cmake = is_cmake_file(file);
    const std::string text = cmake ? lower_case(read_input(file)) : read_input(file);
    const auto mentioned = [&](const std::string& name) { return contains(text, name); };
    if (std::ranges::none_of(cmake ? functions : macros, mentioned)) continue;
    const fs::path root = root_of(file, top);
    if (projects.try_emplace({root, cmake}, Project{root, root.lexically_relative(top)}).second)
      roots.push_back(fmt::format("{} ({})", root.string(), cmake ? "CMake" : "Autoconf"));
  }
  if (projects.size() > 1) {
    throw bad_input("{} holds the checks of several projects: {}\nfix: name one of those folders",
                    folder.string(), join(roots, ", "));
  }
  ProjectChecks found;
  for (auto& [key, project] : projects) {
    const bool cmake = key.second;
    for (const auto& file : files) {
      if (is_cmake_file(file) == cmake && root_of(file, top) == project.root)
        project.files.push_back(file.lexically_relative(project.root));
    }
    found = cmake ? read_cmake_project(project, options, context)
                  : read_autoconf_project(project, options, context);
  }
  if (!found.checks.empty()) return found;
  throw bad_input(
      "{} has no known checks{}\nlooked for, in configure.ac and *.m4: {}\n"
      "and in CMakeLists.txt and *.cmake: {}\n"
      "fix: describe the project's own macro, as in --wrapper 'NAME(prelude, code, yes, no)'",
      folder.string(), projects.empty() ? "" : " whose result its build reads", join(macros, ", "),
      join(functions, ", "));
}

}  // namespace kfeat
