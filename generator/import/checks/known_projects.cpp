#include "import/checks/known_projects.hpp"

#include "base/support/resources.hpp"
#include "base/support/toml.hpp"

namespace kfeat {
namespace {

const Toml& needed_key(const Toml& table, std::string_view key) {
  const Toml* entry = table.find(key);
  if (entry == nullptr) throw table.error(fmt::format("{} needs '{}'", table.key, key));
  return *entry;
}

KnownFunction read_known_function(const Toml& table) {
  for (const auto& entry : table.entries()) entry.expect_key({"roles", "link", "default-cflags"});
  KnownFunction function{Wrapper::parse(fmt::format(
      "{}({})", lower_case(table.key), join(needed_key(table, "roles").strings(), ",")))};
  if (const Toml* link = table.find("link")) function.link = link->boolean();
  if (const Toml* flags = table.find("default-cflags")) function.default_cflags = flags->strings();
  return function;
}

FileValue read_file_value(const Toml& table) {
  for (const auto& entry : table.entries()) entry.expect_key({"file", "after"});
  return {table.key, needed_key(table, "file").string(), needed_key(table, "after").string()};
}

}  // namespace

void KnownProjects::add(std::string_view content, const std::string& file) {
  const std::map<std::string, Strings*> lists = {
      {"unnamed-checks", &unnamed_checks},   {"kernel-variables", &kernel_variables},
      {"other-variables", &other_variables}, {"flag-variables", &flag_variables},
      {"empty-variables", &empty_variables}, {"undefined-macros", &undefined_macros},
      {"stack-variables", &stack_variables}};
  Strings keys =
      words("m4 usual-values system-values usual-conditions stack-conditions file-values cmake");
  for (const auto& list : lists) keys.push_back(list.first);

  const Toml document = Toml::parse(content, file);
  for (const auto& entry : document.entries()) {
    entry.expect_key(keys);
    if (entry.key == "m4") {
      m4 += entry.string() + "\n";
    } else if (lists.contains(entry.key)) {
      for (const auto& name : entry.strings()) append_new(*lists.at(entry.key), name);
    } else if (entry.key == "cmake") {
      for (const auto& table : entry.entries())
        cmake[lower_case(table.key)] = read_known_function(table);
    } else if (entry.key == "file-values") {
      for (const auto& table : entry.entries()) file_values.push_back(read_file_value(table));
    } else if (entry.key == "usual-conditions") {
      for (const auto& test : entry.entries()) usual_conditions[test.key] = test.boolean();
    } else {
      auto& values = entry.key == "usual-values"    ? usual_values
                     : entry.key == "system-values" ? system_values
                                                    : stack_conditions;
      for (const auto& variable : entry.entries()) values[variable.key] = variable.string();
    }
  }
}

const KnownProjects& known_projects() {
  static const KnownProjects all = [] {
    KnownProjects known;
    for (const auto& [path, content] : resources()) {
      if (path.starts_with("generator/import/projects/")) known.add(content, std::string(path));
    }
    return known;
  }();
  return all;
}

}  // namespace kfeat
