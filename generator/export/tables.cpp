#include "export/tables.hpp"

#include "engine/report/outputs.hpp"
#include "export/shell_text.hpp"
#include "target/toolchain/diagnosis.hpp"
#include "target/trees/ofed.hpp"

namespace kfeat {
namespace {

// Each table is a list of words PATTERN=VALUE, for `translate` in base.sh.
void add_architectures(Assignments& tables) {
  std::map<std::string, Strings> rows;
  for (const auto& [name, option, cross_prefix, triples, ofed_folders] : architectures()) {
    rows["arch_by_option"].push_back(fmt::format("{}={}", option, name));
    rows["cross_prefix_by_arch"].push_back(fmt::format("{}={}", name, cross_prefix));
    for (const auto& pattern : triples)
      rows["arch_by_triple"].push_back(fmt::format("{}={}", pattern, name));
    for (const auto& pattern : ofed_folders)
      rows["arch_by_ofed_folder"].push_back(fmt::format("{}={}", pattern, name));
  }
  for (const auto& [name, list] : rows) tables.list(name, list);
}

// A shell function that sets $advice from the facts, which are variables of the same names.
Strings advice_function() {
  Strings function = {"choose_advice() {"};
  for (const auto& [signs, text] : kbuild_advice()) {
    Strings steps;
    for (const auto& [fact, pattern] : signs)
      steps.push_back(fmt::format("matches \"${}\" {}", fact, text_word(pattern)));
    steps.push_back(fmt::format("advice=\"{}\" && return", text));
    function.push_back("  " + join(steps, " && "));
  }
  function.emplace_back("}");
  return function;
}

}  // namespace

Strings with_tables(Strings shell_lines) {
  Assignments tables;
  tables.list("output_names", builtin_outputs());
  tables.list("kernel_places", kernel_places());
  tables.text("install_advice", kInstallAdvice);
  tables.list("ofed_homes", ofed_layout().homes);
  tables.list("ofed_release_homes", ofed_layout().release_homes);
  tables.list("ofed_last_resorts", ofed_layout().last_resorts);
  tables.list("ofed_source_stems", ofed_layout().source_stems);
  tables.list("ofed_records", ofed_layout().records);
  tables.list("core_rdma_modules", ofed_layout().core_modules);
  tables.list("suspect_variables", suspect_variables());
  add_architectures(tables);
  append(shell_lines, tables.words);
  append(shell_lines, advice_function());
  return shell_lines;
}

}  // namespace kfeat
