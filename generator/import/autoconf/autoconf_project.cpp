#include "import/autoconf/autoconf_project.hpp"

#include "base/support/resources.hpp"
#include "import/autoconf/configure_script.hpp"
#include "import/autoconf/m4_text.hpp"
#include "import/autoconf/macro_folders.hpp"
#include "import/checks/build_tool.hpp"
#include "import/checks/known_projects.hpp"

namespace kfeat {
namespace {

// The m4 that gives a wrappers_m4 wrapper its meaning, as a known project's file does for its
// macros.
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
      "{2}, {3}, m4_expand({4}), [{5} ]{6}, [{7}], {13}[ ]{14})"
      "kfeat_if([], [{8}]{9}, [{10}]{11}, {12})])dnl\n",
      wrapper.name, join(passed, ", "), argument("prelude"), argument("code"), argument("source"),
      join(options.cflags, " "), argument("cflags"), options.link ? "link" : "", define("macro"),
      argument("yes"), define("else-macro"), argument("no"), argument("doc"), argument("macro"),
      argument("else-macro"));
}

std::vector<M4Call> macros_of(const Project& project) {
  std::vector<M4Call> macros;
  for (const auto& file : project.files)
    append(macros, M4File(read_input(project.root / file)).macros);
  return macros;
}

// Stands in for a configure.ac where a folder has only the macros: it calls those that nothing
// else does.
std::string calls_to_all_macros(const Project& project, const Strings& check_macros) {
  std::string text = "AC_INIT([checks], [0])\n";
  for (const auto& file : project.files) text += fmt::format("m4_include([{}])\n", file.string());
  const auto macros = macros_of(project);
  Strings outermost;
  for (const auto& macro : macros) {
    const auto calls_it = [&](const M4Call& other) {
      return other.name != macro.name && has_whole_word(other.arguments, macro.name);
    };
    if (macro.is_defun && !has(check_macros, macro.name) && std::ranges::none_of(macros, calls_it))
      append_new(outermost, macro.name);
  }
  for (const auto& name : outermost)
    text += fmt::format("m4_ifdef([{0}], [m4_provide_if([{0}], [], [{0}])])\n", name);
  return text;
}

// Adds the variables that configure reads from the project's files, unless the user gave them.
ImportOptions with_file_values(ImportOptions options, const Project& project) {
  for (const auto& [variable, file, after] : known_projects().file_values) {
    const std::string text = try_read(project.root / file).value_or("");
    for (const auto line : lines(text)) {
      if (line.starts_with(after))
        options.variables.try_emplace(variable, trim(line.substr(after.size())));
    }
  }
  return options;
}

// Has aclocal gather the macros that configure.ac uses, as a project's autogen.sh does.
void gather_macros(const Project& project, const Strings& folders, const fs::path& output,
                   Context& context) {
  Variables env = current_environment();
  // aclocal would leave autom4te's cache in the project.
  env["AUTOM4TE"] = get_env("AUTOM4TE", "autom4te") + " --no-cache";
  Command command{{"aclocal", "-W", "none", "--output=" + output.string()},
                  project.root,
                  std::make_shared<Variables>(env)};
  for (const auto& folder : folders) append(command.argv, {"-I", folder});
  run_build_tool(command, "automake", context);
}

}  // namespace

Strings known_autoconf_macros() {
  Strings names;
  const M4File file(known_projects().m4);
  for (const auto& call : file.calls({"kfeat_take"}))
    names.push_back(call.arguments.substr(1, call.arguments.find(']') - 1));
  return names;
}

ProjectChecks read_autoconf_project(Project project, const ImportOptions& options,
                                    Context& context) {
  Strings notes;
  const Strings macro_folders = choose_macro_folders(project, notes);
  Strings check_macros = known_autoconf_macros();
  Strings unnamed = known_projects().unnamed_checks;
  for (const auto& wrapper : options.wrappers) {
    check_macros.push_back(wrapper.name);
    unnamed.push_back(wrapper.name);
  }
  const fs::path folder = context.scratch().make_folder();
  Command command{{"autom4te", "--language=autoconf-without-aclocal-m4", "--no-cache", "-W", "none",
                   "-o", folder / "configure"},
                  project.root};
  const auto add_file = [&](const char* name, std::string_view text) {
    write_file(folder / name, text);
    command.argv.push_back(folder / name);
  };
  const char* configure_ac =
      is_file(project.root / "configure.ac") ? "configure.ac" : "configure.in";
  const bool has_configure_ac = is_file(project.root / configure_ac);
  if (has_configure_ac) gather_macros(project, macro_folders, folder / "aclocal.m4", context);
  // aclocal writes nothing for a project that needs nothing.
  if (is_file(folder / "aclocal.m4")) command.argv.push_back(folder / "aclocal.m4");
  // A project without Automake may keep its macros in a file of that name.
  if (has_configure_ac && has(project.files, "aclocal.m4")) command.argv.emplace_back("aclocal.m4");
  add_file("marks.m4", resource("generator/import/autoconf/marks.m4"));
  add_file("projects.m4",
           "m4_divert_push([KILL])\n" + known_projects().m4 + "m4_divert_pop([KILL])dnl\n");
  std::string wrappers_m4;
  for (const auto& wrapper : options.wrappers) wrappers_m4 += wrapper_definition(wrapper, options);
  const auto is_plainly_defined = [&](const M4Call& macro) {
    return !macro.is_defun && has(check_macros, macro.name);
  };
  if (!options.wrappers.empty() || std::ranges::any_of(macros_of(project), is_plainly_defined))
    wrappers_m4 += "kfeat_watch_definitions()dnl\n";
  add_file("wrappers.m4", wrappers_m4);
  has_configure_ac ? command.argv.push_back(configure_ac)
                   : add_file("configure.ac", calls_to_all_macros(project, check_macros));
  add_file("end.m4", "\nkfeat_list_marks\n");
  run_build_tool(command, "autoconf", context);

  const MarkedScript marked(replace_all(read_file(folder / "configure"), "\r\n", "\n"));
  const MarkPlaces places(project, unnamed);
  ProjectChecks found =
      follow_configure(marked, places, with_file_values(options, project), project.root);
  append(found.checks, places.never_expanded(marked, check_macros));
  append(found.notes, notes);
  found.text = std::make_shared<M4Text>(M4Pieces(project, marked, check_macros), check_macros);
  if (!has_configure_ac)
    found.notes.emplace_back(
        "There is no configure.ac, so each macro that no other calls is taken to be called once.");
  return found;
}

}  // namespace kfeat
