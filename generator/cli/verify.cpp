#include "module/verify.hpp"

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "module/vermagic.hpp"
#include "support/json.hpp"

namespace kfeat {
namespace {

std::string verdict_of(const Verification& found) {
  if (!found.problems.empty()) return "will not load";
  return found.doubts.empty() ? "will load" : "cannot tell";
}

Json to_json(const ModuleFile& module, const Verification& found, const Kernel& kernel,
             const std::string& vermagic) {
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
       {"target", Json::object({{"release", kernel.release}, {"vermagic", vermagic}})},
       {"verdict", verdict_of(found)},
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

}  // namespace

Exit run_verify(Parser& parser, Console& console) {
  std::string file;
  TargetFlags target_flags;
  RunFlags run_flags;
  Strings more_symvers;
  bool as_json = false;
  parser.argument("MODULE", file, "A .ko, which may be compressed");
  target_flags.declare(parser);
  parser.option("--symvers", more_symvers, "FILE",
                "The Module.symvers of other modules that it uses; may be repeated");
  parser.flag("--json", as_json, "Print the verdict as JSON");
  run_flags.declare(parser);
  parser.parse();

  const auto context = run_flags.open(console);
  const ModuleFile module = ModuleFile::read(user_path(file), *context);
  Target target(target_flags.resolve(), *context);
  const fs::path symvers = target.kernel().objects / "Module.symvers";
  if (!target.uses_symvers() || !is_file(symvers)) {
    throw broken("cannot tell whether a module loads without {}\nfix: {}", symvers.string(),
                 is_file(symvers) ? "leave out --no-symvers"
                                  : "use the distribution's devel package or a fully built tree");
  }
  Providers providers(target, more_symvers, target.options().modules_root, *context);
  const std::string vermagic = target_vermagic(target, *context);
  Verifier verifier(target, providers, vermagic);
  const Verification& found = verifier.verify(module);
  const Exit status = !found.problems.empty() ? Exit::finding
                      : found.doubts.empty()  ? Exit::done
                                              : Exit::broken;
  if (as_json) {
    console.print(dump(to_json(module, found, target.kernel(), vermagic)));
  } else if (!console.quiet || status != Exit::done) {
    print(module, found, target.kernel(), console);
  }
  return status;
}

}  // namespace kfeat
