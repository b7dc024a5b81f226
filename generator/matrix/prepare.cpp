#include "matrix/prepare.hpp"

#include "base/binary/archive.hpp"
#include "base/process/shell.hpp"
#include "matrix/user_command.hpp"
#include "target/packages/unpacked.hpp"
#include "target/trees/kernel.hpp"

namespace kfeat {
namespace {

// The command may fill the folder, or put a tree, a link to one or a kernel's packages in it.
std::string kernel_in(const fs::path& folder) {
  const auto is_prepared = [](const fs::path& dir) { return !release_of_tree(dir).empty(); };
  if (is_prepared(folder) || is_file(folder / "Makefile")) return folder;
  const auto entries = list_folder(folder);
  if (entries.empty()) throw broken("the --prepare command left {{dir}} empty");
  Strings trees;
  Strings packages;
  for (const auto& entry : entries) {
    if (is_package(entry)) packages.push_back(entry);
    if (!is_folder(entry)) continue;
    for (const auto& tree : find_folders(real_path(entry), is_prepared)) append_new(trees, tree);
  }
  if (trees.size() > 1)
    throw broken("the --prepare command left several kernels: {}", join(trees, ", "));
  if (!trees.empty()) return trees[0];
  return packages.empty() ? folder.string() : join(packages, ",");
}

}  // namespace

std::string prepare_tree(const CellSpec& spec, Context& context) {
  const fs::path folder = context.scratch().make_folder();
  const std::string script =
      fill_placeholders(spec.prepare, {{"name", shell_quote(spec.label)},
                                       {"dir", shell_quote(folder.native())},
                                       {"make", shell_join(assignments(spec.target.make))}});
  const Finished run = run_user_command(script, spec.project, current_environment(), context);
  if (!run.ok()) throw broken("the --prepare command {}: {}", run.status(), first_error(run.out));
  return kernel_in(folder);
}

}  // namespace kfeat
