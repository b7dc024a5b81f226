#include "drift/source/kbuild_records.hpp"

#include "base/process/shell.hpp"
#include "base/support/resources.hpp"

namespace kfeat {
namespace {

// The exit status by which kfeat's own rules keep make from going on.
constexpr int kStop = 77;

// Make's first complaint that is neither about kfeat's rules nor about a make below it that has
// failed; empty if there is none. A failed make exits with 2, but so do grep and many others.
std::string own_failure(std::string_view messages) {
  int failed_makes = 0;
  for (const auto line : lines(messages)) {
    if (line.ends_with("not remade because of errors.")) ++failed_makes;
    if (!contains(line, "*** ") || line.ends_with(fmt::format("Error {}", kStop))) continue;
    if (!line.ends_with("Error 2") || failed_makes-- == 0) return std::string(line);
  }
  return "";
}

// Each record is a mark, make's working folder, and further words. Every word ends in a NUL.
std::vector<Strings> split_records(const std::string& text) {
  std::vector<Strings> records;
  for (const auto word : split(text, '\0')) {
    if (word == "kfeat-compile" || word == "kfeat-module" || word == "kfeat-top")
      records.emplace_back();
    if (!records.empty() && word.data() != text.data() + text.size())
      records.back().emplace_back(word);
  }
  return records;
}

void add_record(const Strings& record, const fs::path& folder, KbuildRecords& found) {
  const fs::path cwd = record.at(1);
  const auto object_name = [&](const std::string& path) -> std::string {
    return (cwd / path).lexically_normal().lexically_relative(folder);
  };
  const Strings rest(record.begin() + 3, record.end());
  if (record[0] == "kfeat-compile") {
    found.compiles[object_name(record.at(2))] = {cwd, rest.at(0), {rest.begin() + 1, rest.end()}};
  } else if (record[0] == "kfeat-module") {
    for (const auto& object : rest)
      append_new(found.modules[object_name(record.at(2))], object_name(object));
  } else {
    found.modpost_only_warns = !record.at(2).empty();
    for (const auto& file : rest) found.extra_symvers.push_back(cwd / file);
  }
}

// `compile` is the shell command that follows the recording of each C file.
KbuildRecords run_make(const fs::path& folder, const Kbuild& kbuild, std::string_view compile,
                       Context& context) {
  const fs::path work = context.scratch().make_folder();
  write_file(work / "record.mk", resource("generator/drift/source/record.mk"));
  Command command = kbuild.command(folder, "modules");
  // The shell splits the flags for printf just as it would for the compiler.
  append(command.argv,
         {"-s", "-k", "kfeat_top=" + folder.string(),
          "kfeat_records=" + (work / "records").string(), fmt::format("kfeat_stop={}", kStop),
          fmt::format("rule_cc_o_c=printf '%s\\0' kfeat-compile \"$$PWD\" $@ $< $(c_flags) "
                      ">>$(kfeat_records); {} || exit $(kfeat_stop)",
                      compile)});
  Variables environment = *tool_environment(work);
  environment["MAKEFILES"] = work / "record.mk";
  // Makefiles use $(PWD) for their own folder, since that is where people start make.
  environment["PWD"] = folder;
  command.env = std::make_shared<Variables>(environment);
  const Finished made = context.runner.run(command);
  if (!made.exited()) throw broken("make {}\ncommand: {}", made.trouble, shell_join(command.argv));

  KbuildRecords found{.failure = own_failure(made.err)};
  bool reached_top = false;
  for (const auto& record : split_records(try_read(work / "records").value_or(""))) {
    add_record(record, folder, found);
    reached_top = reached_top || record[0] == "kfeat-top";
  }
  if (found.failure.empty() && !reached_top)
    found.failure = "make did not list the modules: " + first_error(made.err);
  return found;
}

bool is_archive(const std::string& object) {
  return object.ends_with(".a");
}

}  // namespace

KbuildRecords record_build(const fs::path& folder, const Kbuild& kbuild, Context& context) {
  KbuildRecords found = run_make(folder, kbuild, "false", context);
  // Make does not get to what depends on a C file's object, such as a header made from its symbols.
  const auto needs_objects = [&](const std::string& object) {
    return !found.compiles.contains(object) && (is_archive(object) || !is_file(folder / object));
  };
  bool complete = true;
  for (const auto& [module, objects] : found.modules) {
    complete = complete && std::ranges::none_of(objects, needs_objects);
    if (std::ranges::any_of(objects, is_archive)) fs::remove(folder / module);
  }
  if (complete || !found.failure.empty()) return found;

  found = run_make(folder, kbuild, "$(CC) $(c_flags) -c -o $@ $< 2>/dev/null", context);
  // Only the linker knows what it takes from an archive, so its output stands for the whole module.
  for (auto& [module, objects] : found.modules) {
    if (std::ranges::any_of(objects, is_archive)) objects = {module};
  }
  return found;
}

}  // namespace kfeat
