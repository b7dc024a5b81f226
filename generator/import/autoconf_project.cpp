#include "import/configure_script.hpp"
#include "import/projects.hpp"
#include "support/resources.hpp"

namespace kfeat {
namespace {

// The names that follow each `opener` in m4 text, with or without a quote before them.
Strings names_after(std::string_view text, std::string_view opener) {
  Strings names;
  for (size_t at = 0; (at = text.find(opener, at)) != std::string_view::npos;) {
    at = std::min(text.find_first_not_of("[ \t\n", at + opener.size()), text.size());
    const std::string_view rest = text.substr(at);
    const std::string name(rest.begin(), std::ranges::find_if_not(rest, is_identifier_char));
    if (!name.empty()) append_new(names, name);
  }
  return names;
}

// The m4 that gives a described wrapper its meaning, as projects.m4 does for the known macros.
std::string wrapper_definition(const Wrapper& wrapper, const ImportOptions& options) {
  const auto argument = [&](std::string_view role) {
    const auto at = wrapper.find(role);
    return at ? fmt::format("[${}]", *at + 1) : "[]";
  };
  const auto define = [&](std::string_view role) {
    return fmt::format("m4_ifnblank({0}, [AC_DEFINE({0}, [1], {1})])\n", argument(role),
                       argument("doc"));
  };
  const std::string tagged = wrapper.find("source") ? "source"
                             : wrapper.find("code") ? "code"
                                                    : "prelude";
  Strings passed;
  for (const auto& role : wrapper.roles) {
    const std::string own = fmt::format("[${}]", passed.size() + 1);
    // The tag goes last, where it cannot keep a directive from starting its line.
    passed.push_back(role == "yes" || role == "no" ? "[:]"
                     : role == tagged              ? own + "kfeat_tag"
                                                   : own);
  }
  return fmt::format(
      "kfeat_take([{0}], [kfeat_written_program([],\n"
      "[m4_ifdef([kfeat_own_{0}], [kfeat_own_{0}({1})])],\n"
      "{2}, {3}, m4_expand({4}), [{5} ]{6}, [confdefs {7}])"
      "kfeat_if([], [{8}]{9}, [{10}]{11}, {12})])dnl\n",
      wrapper.name, join(passed, ", "), argument("prelude"), argument("code"), argument("source"),
      join(options.cflags, " "), argument("cflags"), options.link ? "link" : "", define("macro"),
      argument("yes"), define("else-macro"), argument("no"), argument("doc"));
}

// Stands in for a configure.ac where a folder has only the macros.
std::string calls_to_all_macros(const Project& project) {
  std::string text = "AC_INIT([checks], [0])\n";
  Strings names;
  for (const auto& file : project.files) {
    text += fmt::format("m4_include([{}])\n", file.string());
    for (const auto& name : names_after(read_input(project.root / file), "AC_DEFUN("))
      append_new(names, "[" + name + "]");
  }
  return text + fmt::format("kfeat_call_all({})\n", join(names, ", "));
}

// Has aclocal gather the macros that configure.ac uses, as a project's autogen.sh does.
void gather_macros(const Project& project, const fs::path& output, Context& context) {
  Variables env = current_environment();
  // aclocal would leave autom4te's cache in the project.
  env["AUTOM4TE"] = get_env("AUTOM4TE", "autom4te") + " --no-cache";
  Command command{{"aclocal", "-W", "none", "--output=" + output.string()},
                  project.root,
                  std::make_shared<Variables>(env)};
  Strings folders;
  for (const auto& file : project.files) {
    if (has_suffix(file, ".m4") && file.has_parent_path()) append_new(folders, file.parent_path());
  }
  for (const auto& folder : folders) append(command.argv, {"-I", folder});
  run_build_tool(command, "automake", context);
}

}  // namespace

Strings known_autoconf_macros() {
  return names_after(resource("generator/import/projects.m4"), "kfeat_take(");
}

ProjectChecks read_autoconf_project(const Project& project, const ImportOptions& options,
                                    Context& context) {
  const fs::path folder = context.scratch().make_folder();
  Command command{{"autom4te", "--language=autoconf-without-aclocal-m4", "--no-cache", "-W", "none",
                   "-o", folder / "configure"},
                  project.root};
  const auto add_file = [&](const char* name, std::string_view text) {
    write_file(folder / name, text);
    command.argv.push_back(folder / name);
  };
  const char* own = is_file(project.root / "configure.ac") ? "configure.ac" : "configure.in";
  const bool whole = is_file(project.root / own);
  if (whole) gather_macros(project, folder / "aclocal.m4", context);
  // aclocal writes nothing for a project that needs nothing.
  if (is_file(folder / "aclocal.m4")) command.argv.push_back(folder / "aclocal.m4");
  // A project without Automake may keep its macros in a file of that name.
  const std::string kept = try_read(project.root / "aclocal.m4").value_or("");
  if (whole && !kept.empty() && !contains(first_line(kept), "generated"))
    command.argv.emplace_back("aclocal.m4");
  add_file("marks.m4", resource("generator/import/marks.m4"));
  add_file("projects.m4", resource("generator/import/projects.m4"));
  std::string described;
  for (const auto& wrapper : options.wrappers) described += wrapper_definition(wrapper, options);
  add_file("wrappers.m4", described);
  whole ? command.argv.push_back(own) : add_file("configure.ac", calls_to_all_macros(project));
  add_file("end.m4", "\nkfeat_usual_values\nkfeat_list_marks\n");
  run_build_tool(command, "autoconf", context);

  const MarkedScript marked(replace_all(read_file(folder / "configure"), "\r\n", "\n"));
  ProjectChecks found = follow_configure(marked, MarkPlaces(project), options);
  if (!whole)
    found.notes.emplace_back(
        "There is no configure.ac, so each macro that no other calls is taken to be called once.");
  return found;
}

}  // namespace kfeat
