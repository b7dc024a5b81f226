#include "import/autoconf/macro_folders.hpp"

#include "import/autoconf/m4_file.hpp"

namespace kfeat {
namespace {

std::string folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path().string() : ".";
}

// The folders and files in which the project says that its macros are.
Strings named_places(const Project& project) {
  Strings typed;
  const std::string makefile = try_read(project.root / "Makefile.am").value_or("");
  for (const auto line : lines(makefile)) {
    if (line.starts_with("ACLOCAL_AMFLAGS")) append(typed, words(replace_all(line, " -I", " ")));
  }
  for (const char* name : {"configure.ac", "configure.in"}) {
    const M4File file(try_read(project.root / name).value_or(""));
    for (const auto& call : file.calls(
             words("AC_CONFIG_MACRO_DIR AC_CONFIG_MACRO_DIRS m4_include m4_sinclude sinclude")))
      append(typed, words(replace_all(replace_all(call.arguments, "[", ""), "]", "")));
  }
  Strings places = {"acinclude.m4", "aclocal.m4"};
  for (const auto& word : typed)
    places.push_back(folder_of((fs::path(word) / "x").lexically_normal()));
  return places;
}

}  // namespace

Strings choose_macro_folders(Project& project, Strings& notes) {
  const std::string gathered = try_read(project.root / "aclocal.m4").value_or("");
  if (contains(first_line(gathered), "generated")) std::erase(project.files, "aclocal.m4");
  const Strings named = named_places(project);
  const auto rank = [&](const fs::path& file) {
    return std::min(std::ranges::find(named, file.string()),
                    std::ranges::find(named, folder_of(file)));
  };
  const auto is_named = [&](const fs::path& file) { return rank(file) != named.end(); };
  std::vector<fs::path> files = project.files;
  std::erase_if(files, [](const fs::path& file) { return !has_suffix(file, ".m4"); });
  std::ranges::stable_sort(files, {}, rank);

  std::map<std::string, std::pair<fs::path, std::string>> first_copies;
  Strings folders;
  Strings stray;
  for (const auto& file : files) {
    append_new(folders, folder_of(file));
    if (has(stray, folder_of(file))) continue;
    for (const M4File text(read_input(project.root / file)); const auto& macro : text.macros) {
      const auto& [other, body] =
          first_copies.try_emplace(macro.name, file, macro.arguments).first->second;
      if (!macro.is_defun || is_named(file) || folder_of(other) == folder_of(file) ||
          has(stray, folder_of(other)))
        continue;
      if (!is_named(other) && body != macro.arguments) {
        throw bad_input(
            "{} and {} both define {}\nfix: remove one, or name the right folder in configure.ac's "
            "AC_CONFIG_MACRO_DIR",
            other.string(), file.string(), macro.name);
      }
      stray.push_back(folder_of(file));
      notes.push_back(fmt::format("The macros in {}/ are not read, since {} also defines {}.",
                                  stray.back(), other.string(), macro.name));
      break;
    }
  }
  std::erase_if(folders, [&](const std::string& folder) { return has(stray, folder); });
  std::erase_if(project.files, [&](const fs::path& file) {
    return has(files, file) && !is_named(file) && has(stray, folder_of(file));
  });
  return folders;
}

}  // namespace kfeat
