#include <nlohmann/json.hpp>

#include "base/support/json.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "import/checks/pack_text.hpp"
#include "import/read_project.hpp"

namespace kfeat {
namespace {

Json to_json(const Conversion& conversion, const fs::path& pack) {
  Json left_out = Json::array();
  for (const auto& entry : conversion.left_out) {
    left_out.push_back(Json::object({{"place", entry.place},
                                     {entry.is_macro ? "macro" : "what", entry.what},
                                     {"reason", entry.reason}}));
  }
  Json deletions = Json::array();
  Json kept = Json::array();
  for (const auto& passage : conversion.passages) {
    const bool stays = !passage.reason.empty();
    (stays ? kept : deletions)
        .push_back(Json::object(
            {{"file", passage.file},
             {"first_line", passage.first_line},
             {"last_line", passage.last_line},
             {"what", passage.what},
             {stays ? "reason" : "replacement", stays ? passage.reason : passage.replacement}}));
  }
  return Json::object({{"format", 1},
                       {"pack", pack.string()},
                       {"probes", conversion.probes.size()},
                       {"converted", conversion.macros},
                       {"not_converted", left_out},
                       {"other_macros", conversion.other_macros},
                       {"delete", deletions},
                       {"keep", kept},
                       {"notes", conversion.notes}});
}

void print_passages(const std::vector<Passage>& passages, Console& console) {
  for (const auto& [file, first, last, what, reason, replacement] : passages) {
    const std::string verb = !reason.empty()       ? "keep"
                             : replacement.empty() ? "delete"
                                                   : fmt::format("replace with '{}'", replacement);
    console.print(printable(fmt::format("{}: {}:{}{}: {}{}", verb, file, first,
                                        last == first ? "" : fmt::format("-{}", last), what,
                                        reason.empty() ? "" : ": " + reason)));
  }
}

void print(const Conversion& conversion, const fs::path& pack, Console& console) {
  for (const auto& note : conversion.notes) console.notice(note);
  for (const auto& entry : conversion.left_out)
    console.print(fmt::format("{} {}", console.paint(Colour::yellow, "not converted:"),
                              printable(entry.line())));
  if (console.quiet) return;
  const auto left =
      static_cast<size_t>(std::ranges::count_if(conversion.left_out, &LeftOut::is_macro));
  console.print(fmt::format("wrote {}: {} of {} converted, as {}", pack.string(),
                            conversion.macros.size(),
                            count_of(conversion.macros.size() + left, "macro"),
                            count_of(conversion.probes.size(), "probe")));
}

}  // namespace

Exit run_import(Parser& parser, Console& console) {
  std::string folder;
  std::string output;
  Strings assignments;
  Strings wrappers;
  std::string cflags;
  ImportOptions options;
  RunFlags run_flags{.no_cache = true};
  bool force = false;
  bool as_json = false;
  bool deletions = false;
  parser.argument("DIR", folder, "The project's source");
  parser.arguments("VARIABLES", assignments, "VAR=value, for a variable of configure or CMake");
  parser.option("-o,--output", output, "PACK.toml", "The pack to write");
  parser.flag("--force", force, "Replace that file if it exists");
  parser.option("--wrapper", wrappers, "NAME(ROLES)",
                "A macro or function of the project that compiles a snippet; may be repeated");
  parser.option("--cflags", cflags, "FLAGS", "What those wrappers add to the kernel's flags");
  parser.flag("--link", options.link, "Those wrappers need the module to link");
  parser.option("--timeout", run_flags.options.timeout, "SECONDS",
                "The most that Autoconf or CMake may take");
  parser.flag("--deletions", deletions,
              "List the lines that the pack replaces, and the checks that must stay");
  parser.flag("--json", as_json, "Print the summary as JSON");
  parser.parse();

  const fs::path pack = user_path(output);
  if (output.empty()) throw bad_input("import needs -o PACK.toml");
  if (!has_suffix(pack, ".toml") || is_folder(pack))
    throw bad_input("-o: {} cannot be a pack, which is a file that ends in .toml", output);
  if (path_exists(pack) && !force)
    throw bad_input("{} exists\nfix: pass --force to replace it", output);
  if (!is_folder(user_path(folder))) throw bad_input("{} is not a folder", folder);
  if (wrappers.empty() && (options.link || !cflags.empty()))
    throw bad_input("--cflags and --link describe a --wrapper, and none was given");
  for (const auto& typed : wrappers) options.wrappers.push_back(Wrapper::parse(typed));
  if (contains_any(cflags, {"[", "]", "$", "#"}))
    throw bad_input("--cflags cannot hold [, ], $ or #");
  options.cflags = words(cflags);
  for (const auto& word : assignments) {
    const size_t equals = word.find('=');
    if (equals == std::string::npos || !is_identifier(word.substr(0, equals)))
      throw bad_input("'{}' is not of the form VAR=value", word);
    options.variables[word.substr(0, equals)] = word.substr(equals + 1);
  }

  const auto context = run_flags.open(console);
  const Conversion conversion = convert_checks(read_project(user_path(folder), options, *context));
  std::error_code ignored;  // Writing the file then names the cause.
  fs::create_directories(fs::absolute(pack).parent_path(), ignored);
  AtomicFile(pack, pack_text(conversion)).commit();
  if (deletions && !as_json) print_passages(conversion.passages, console);
  as_json ? console.print(dump(to_json(conversion, pack))) : print(conversion, pack, console);
  return conversion.left_out.empty() ? Exit::done : Exit::finding;
}

}  // namespace kfeat
