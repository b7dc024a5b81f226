#include "matrix/plan.hpp"

#include <fnmatch.h>

#include "base/binary/archive.hpp"
#include "engine/probe/catalogue.hpp"
#include "matrix/axes.hpp"
#include "target/toolchain/kbuild.hpp"
#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

constexpr size_t kMaxCells = 10000;

const Strings& shared_keys() {
  static const Strings keys = {"probes",  "prefix",     "build",       "make", "launcher",
                               "timeout", "no-symvers", "o2ib-errata", "kabi", "repos"};
  return keys;
}

const Strings& table_keys() {
  static const Strings keys = {"name", "linux", "linux-obj", "o2ib", "exclude"};
  return keys;
}

// Reads the keys that may stand at the top of the file or in a table, where they override the
// top's.
void read_settings(const Toml& table, const Strings& further_keys, CellSpec& spec) {
  Strings known = shared_keys();
  append(known, further_keys);
  for (const auto& entry : table.entries()) {
    entry.expect_key(known);
    if (entry.key == "prefix") spec.prefix = entry.string();
    if (!is_identifier(spec.prefix + "X")) {
      throw entry.error("'prefix' must be able to begin a macro's name");
    }
    if (entry.key == "build") spec.build = entry.string();
    if (entry.key == "o2ib-errata") spec.target.o2ib_errata = entry.boolean();
    if (entry.key == "no-symvers") spec.target.no_symvers = entry.boolean();
    if (entry.key == "kabi") spec.kabi = entry.boolean();
    if (entry.key == "launcher")
      spec.launcher = entry.type == Toml::Type::string ? words(entry.text) : entry.strings();
    if (entry.key == "make") {
      for (const auto& [name, value] : read_make_table(entry)) spec.target.make[name] = value;
    }
    if (entry.key == "repos") {
      spec.target.repos.clear();
      for (const auto& typed : entry.strings()) {
        append_new(spec.target.repos,
                   at_place_of(entry, [&] { return repos_source(typed, spec.project); }));
      }
    }
    if (entry.key == "timeout") {
      if (entry.integer() < 1 || entry.integer() > 1000000)
        throw entry.error("'timeout' must be from 1 to 1000000 seconds");
      spec.timeout = static_cast<int>(entry.integer());
    }
    if (entry.key != "probes") continue;
    spec.probes.clear();
    for (const auto& pack : entry.strings()) {
      spec.probes.push_back(pack.find_first_of("/.~") == std::string::npos
                                ? pack
                                : (spec.project / user_path(pack)).lexically_normal().string());
    }
    at_place_of(entry, [&] { return load_probes(spec.probes); });
  }
}

std::string errata_hint(const std::vector<AxisValue>& stacks,
                        const std::vector<AxisValue>& kernels) {
  for (const auto& stack : stacks) {
    for (const auto& kernel : kernels) {
      if (are_errata_of_one_minor(stack.release, kernel.release))
        return "; o2ib-errata = true pairs an OFED with the other errata of its minor release";
    }
  }
  return "";
}

class Planner {
 public:
  Planner(const CellSpec& defaults, Context& context) : defaults_(defaults), context_(context) {}

  void add_table(const Toml& table, bool is_whole_file = false) {
    CellSpec spec = defaults_;
    if (!is_whole_file) read_settings(table, table_keys(), spec);
    const Toml* linux_entry = table.find("linux");
    if (linux_entry == nullptr || linux_entry->strings().empty())
      throw table.error(fmt::format("a [[{}]] needs 'linux'", table.key));
    if (const Toml* entry = table.find("name")) spec.name = entry->string();
    if (const Toml* entry = table.find("linux-obj"))
      spec.target.linux_objects = (spec.project / user_path(entry->string())).string();
    const Toml* o2ib = table.find("o2ib");
    const Strings trees = linux_entry->strings();
    const Strings stacks = o2ib != nullptr ? o2ib->strings() : Strings{"auto"};
    const bool one_kernel = trees.size() == 1 ||
                            std::ranges::all_of(trees, [](const auto& t) { return is_package(t); });
    if (o2ib != nullptr && stacks.empty()) throw o2ib->error("'o2ib' names no stack");
    if (is_whole_file || table.key == "product" || table.find("exclude") != nullptr ||
        !one_kernel || stacks.size() != 1 || is_glob(join(trees, "") + stacks[0])) {
      return add_product(table, spec);
    }
    // Exactly what was written: if its parts do not fit, that is a broken cell.
    Strings paths;
    for (const auto& tree : trees) paths.push_back(anchored(tree, spec.project));
    spec.target.linux_tree = join(paths, ",");
    spec.target.o2ib = anchored(stacks[0], spec.project);
    at_place_of(table, [&] { spec.target.look_up_names(context_); });
    const bool by_name = is_package_name(trees[0]);
    spec.release = by_name ? spec.target.downloads[0].release : "";
    if (spec.name.empty()) {
      spec.name = (by_name ? spec.release : label_of(trees[0])) +
                  (o2ib != nullptr ? "+" + label_of(stacks[0]) : "");
    }
    add(spec, table);
  }

  std::vector<CellSpec> cells;

 private:
  std::vector<AxisValue> stacks_for(const AxisValue& kernel, std::vector<AxisValue> stacks,
                                    bool errata, const Toml& table) {
    // An OFED built for this very kernel goes before the same OFED built for another errata.
    const std::vector<AxisValue> all = stacks;
    std::erase_if(stacks, [&](const AxisValue& stack) {
      if (stack.release.empty() || stack.release == kernel.release) return false;
      return !errata || !are_errata_of_one_minor(stack.release, kernel.release) ||
             std::ranges::any_of(all, [&](const AxisValue& other) {
               return other.label == stack.label &&
                      are_errata_of_one_minor(other.release, kernel.release) &&
                      (other.release == kernel.release || is_older(stack.release, other.release));
             });
    });
    if (!stacks.empty()) return stacks;
    // A kernel that cannot be read pairs with no OFED, and must still show as a broken cell.
    if (kernel.release.empty()) return {{"auto"}};
    context_.console.notice(fmt::format("{}: none of these OFEDs was built for {}{}", table.place(),
                                        kernel.release, errata_hint(all, {kernel})));
    return stacks;
  }

  void add_product(const Toml& table, const CellSpec& base) {
    const Toml* o2ib = table.find("o2ib");
    const Toml* exclude = table.find("exclude");
    const Strings patterns = exclude != nullptr ? exclude->strings() : Strings();
    const auto kernels = kernels_of(*table.find("linux"), base, context_);
    const auto stacks =
        o2ib != nullptr ? stacks_of(*o2ib, base, context_) : std::vector<AxisValue>{{"auto"}};
    std::set<std::string> paired;
    std::set<std::string> matched;
    for (const auto& kernel : kernels) {
      for (const auto& stack : stacks_for(kernel, stacks, base.target.o2ib_errata, table)) {
        paired.insert(stack.option);
        CellSpec spec = base;
        spec.target.linux_tree = kernel.option;
        spec.target.o2ib = stack.option;
        spec.target.downloads = kernel.downloads;
        append(spec.target.downloads, stack.downloads);
        spec.release = kernel.release;
        if (base.name.empty() || kernels.size() * stacks.size() > 1) {
          spec.name = (base.name.empty() ? "" : base.name + "-") + kernel.label +
                      (stack.label.empty() ? "" : "+" + stack.label);
        }
        Strings excluding = patterns;
        std::erase_if(excluding, [&](const std::string& pattern) {
          return fnmatch(pattern.c_str(), spec.name.c_str(), 0) != 0;
        });
        matched.insert(excluding.begin(), excluding.end());
        if (excluding.empty()) add(spec, table);
      }
    }
    for (const auto& pattern : patterns) {
      if (!matched.contains(pattern))
        context_.console.notice(fmt::format("{}: '{}' excludes no cell", table.place(), pattern));
    }
    for (const auto& stack : stacks) {
      if (paired.contains(stack.option)) continue;
      context_.console.notice(
          fmt::format("{}: {} was built for {}, which is not among these kernels{}", table.place(),
                      stack.option, stack.release, errata_hint({stack}, kernels)));
    }
  }

  void add(const CellSpec& spec, const Toml& table) {
    if (const auto [first, added] = places_.emplace(spec.name, table.place()); !added) {
      throw table.error(
          fmt::format("there is a cell named '{}' already, from {}; give each a 'name' of its own",
                      spec.name, first->second));
    }
    if (cells.size() == kMaxCells)
      throw table.error(fmt::format("more cells than the limit of {}", kMaxCells));
    cells.push_back(spec);
  }

  const CellSpec& defaults_;
  Context& context_;
  std::map<std::string, std::string> places_;
};

}  // namespace

std::vector<CellSpec> read_plan(const fs::path& file, const Strings& repos, Context& context) {
  const Toml document = Toml::parse(read_input(file), file);
  CellSpec defaults{.probes = {"o2ib"}, .project = real_path(fs::absolute(file).parent_path())};
  // A file without tables is one product.
  const bool is_flat = document.find("linux") != nullptr && document.find("target") == nullptr &&
                       document.find("product") == nullptr;
  read_settings(document, is_flat ? table_keys() : Strings{"target", "product"}, defaults);
  if (!repos.empty()) defaults.target.repos = repos;
  std::vector<const Toml*> tables;
  for (const auto& entry : document.entries()) {
    if (entry.key != "target" && entry.key != "product") continue;
    if (entry.type != Toml::Type::array)
      throw entry.error(fmt::format("write [[{0}]], with two brackets", entry.key));
    for (const auto& table : entry.children) tables.push_back(&table);
  }
  std::ranges::stable_sort(tables, [](const Toml* a, const Toml* b) { return a->line < b->line; });
  Planner planner(defaults, context);
  if (is_flat) planner.add_table(document, true);
  for (const Toml* table : tables) planner.add_table(*table);
  if (planner.cells.empty())
    throw bad_input("{}:1: the matrix has no cells; add a [[target]] or a [[product]]",
                    file.string());
  if (std::ranges::any_of(planner.cells, &CellSpec::kabi) &&
      std::ranges::all_of(planner.cells, [](const auto& c) { return c.build.empty(); })) {
    throw bad_input("{}:1: 'kabi' checks the modules of a build, and no cell has a 'build'",
                    file.string());
  }
  return std::move(planner.cells);
}

}  // namespace kfeat
