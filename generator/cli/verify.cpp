#include "verify/verify.hpp"

#include <nlohmann/json.hpp>

#include "base/support/json.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "verify/kabi.hpp"

namespace kfeat {
namespace {

std::string verdict_of(const Verification& found) {
  if (!found.problems.empty()) return "will not load";
  return found.doubts.empty() ? "will load" : "cannot tell";
}

Exit status_of(const Verification& found) {
  if (!found.problems.empty()) return Exit::finding;
  return found.doubts.empty() ? Exit::done : Exit::broken;
}

// Without a `verification`, only the kABI was checked, and the verdict is null.
Json to_json(const ModuleFile& module, const std::optional<Verification>& verification,
             const Kernel& kernel, const std::string& vermagic) {
  const Verification found = verification.value_or(Verification());
  Json problems = Json::array();
  for (const auto& problem : found.problems) {
    Json entry = Json::object({{"kind", problem.kind},
                               {"symbol", text_or_null(problem.symbol)},
                               {"message", problem.message},
                               {"fix", problem.fix}});
    if (problem.module_crc)
      add_member(entry, "module_crc", fmt::format("0x{:08x}", *problem.module_crc));
    if (problem.target_crc)
      add_member(entry, "target_crc", fmt::format("0x{:08x}", *problem.target_crc));
    problems.push_back(std::move(entry));
  }
  Json needs = Json::object();
  for (const auto& [name, path] : found.needs) add_member(needs, name, text_or_null(path));
  return Json::object(
      {{"format", 1},
       {"module", Json::object({{"path", module.path.string()},
                                {"name", module.name},
                                {"vermagic", text_or_null(module.vermagic.value_or(""))},
                                {"license", module.license}})},
       {"target",
        Json::object({{"release", kernel.release}, {"vermagic", text_or_null(vermagic)}})},
       {"verdict", text_or_null(verification ? verdict_of(found) : "")},
       {"problems", problems},
       {"doubts", found.doubts},
       {"notes", found.notes},
       {"needs", needs}});
}

void print(const ModuleFile& module, const Verification& found, const Kernel& kernel,
           Console& console) {
  const Colour colour = !found.problems.empty() ? Colour::red
                        : found.doubts.empty()  ? Colour::green
                                                : Colour::yellow;
  const std::string verdict = console.paint(colour, verdict_of(found));
  console.print(
      found.problems.empty() && !found.doubts.empty()
          ? fmt::format("{} whether {} loads on {}", verdict, module.path.string(), kernel.release)
          : fmt::format("{} {} on {}", module.path.string(), verdict, kernel.release));
  Strings fixes;
  for (const auto& problem : found.problems) {
    console.print("  " + problem.message);
    append_new(fixes, problem.fix);
  }
  for (const auto& doubt : found.doubts) console.print("  cannot tell: " + doubt);
  for (const auto& note : found.notes) console.print("  note: " + note);
  Strings needs;
  for (const auto& [name, path] : found.needs)
    needs.push_back(path.empty() ? name : fmt::format("{} ({})", name, path));
  const bool paths = !needs.empty() && !found.needs.begin()->second.empty();
  if (!needs.empty()) console.print("  needs: " + join(needs, paths ? "\n         " : ", "));
  for (const auto& fix : fixes) console.print("  fix: " + fix);
}

Json to_json(const KabiUse& use) {
  return Json::object({{"list", use.list.string()},
                       {"on_list", use.on_list},
                       {"off_list", use.off_list},
                       {"other_crc", use.other_crc},
                       {"not_from_kernel", use.not_from_kernel}});
}

void print(const ModuleFile& module, const KabiUse& use, Console& console) {
  const std::string imports = count_of(use.on_list.size() + use.off_list.size(), "import");
  const std::string outcome =
      use.off_list.empty() ? console.paint(Colour::green, "keeps to")
                           : console.paint(Colour::red, fmt::format("has {} of {} off",
                                                                    use.off_list.size(), imports));
  console.print(fmt::format("{} {} the kABI stablelist {}", module.path.string(), outcome,
                            use.list.string()));
  for (const auto& symbol : use.off_list) console.print("  " + symbol);
  if (!use.other_crc.empty()) {
    console.print(
        "  note: it was built for another kernel than the list's, which has other CRCs for " +
        join(use.other_crc, ", "));
  }
  if (!use.not_from_kernel.empty()) {
    console.print("  note: not counted, since they do not come from the kernel: " +
                  join(use.not_from_kernel, ", "));
  }
  if (!use.off_list.empty())
    console.print("  fix: do without them, or rebuild the module for each errata kernel");
}

// In "--kabi CC=gcc", the word after the option is a variable for Kbuild and not the list.
void return_variable(std::optional<std::string>& kabi, TargetFlags& flags) {
  if (!kabi || !contains(*kabi, "=") || !is_identifier(kabi->substr(0, kabi->find('=')))) return;
  flags.assignments.push_back(std::exchange(*kabi, ""));
}

}  // namespace

Exit run_verify(Parser& parser, Console& console) {
  std::string file;
  TargetFlags target_flags;
  RunFlags run_flags;
  Strings more_symvers;
  std::optional<std::string> kabi;
  bool as_json = false;
  parser.argument("MODULE", file, "A .ko, which may be compressed");
  target_flags.declare(parser);
  parser.option("--symvers", more_symvers, "FILE",
                "The Module.symvers of other modules that it uses; may be repeated");
  parser.option("--kabi", kabi, "[FILE]", "Name the imports that are off the kABI stablelist");
  parser.flag("--json", as_json, "Print the verdict as JSON");
  run_flags.declare(parser);
  parser.parse();
  return_variable(kabi, target_flags);

  const auto context = run_flags.open(console);
  const ModuleFile module = ModuleFile::read(user_path(file), *context);
  Target target(target_flags.resolve(), *context);
  for (const auto& extra : target.extra_symvers()) {
    const auto is_it = [&](const std::string& given) { return same_file(user_path(given), extra); };
    if (std::ranges::none_of(more_symvers, is_it)) more_symvers.push_back(extra);
  }
  const fs::path symvers = target.kernel().objects / "Module.symvers";
  const bool has_symvers = target.uses_symvers() && is_file(symvers);
  if (!has_symvers && !kabi) {
    throw broken("cannot tell whether a module loads without {}\nfix: {}", symvers.string(),
                 is_file(symvers) ? "leave out --no-symvers"
                                  : "use the distribution's devel package or a fully built tree");
  }
  std::optional<KabiUse> use;
  if (kabi) {
    const Stablelist list = kabi->empty() ? Stablelist::find(target) : Stablelist(user_path(*kabi));
    use = list.compare(module, symbols_beside_kernel(target, more_symvers));
  }
  std::optional<Verification> found;
  std::string vermagic;
  if (has_symvers) {
    Providers providers(target, more_symvers, target.options().modules_root, *context);
    const Loader loader = inspect_loader(target, *context);
    vermagic = loader.vermagic;
    found = Verifier(loader, providers).verify(module);
  } else {
    console.notice("without Module.symvers, only the kABI is checked, and not whether it loads");
  }

  Exit status = found ? status_of(*found) : Exit::done;
  if (use && !use->off_list.empty()) status = Exit::finding;
  if (as_json) {
    Json json = to_json(module, found, target.kernel(), vermagic);
    if (use) add_member(json, "kabi", to_json(*use));
    console.print(dump(json));
  } else if (!console.quiet || status != Exit::done) {
    if (found) print(module, *found, target.kernel(), console);
    if (use) print(module, *use, console);
  }
  return status;
}

}  // namespace kfeat
