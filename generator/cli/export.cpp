#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "engine/report/outputs.hpp"
#include "export/script.hpp"

namespace kfeat {
namespace {

// Whoever may read the file may run it.
void make_executable(const fs::path& path) {
  using fs::perms;
  const perms now = fs::status(path).permissions();
  const auto runs = static_cast<perms>((static_cast<unsigned>(now) & 0444U) >> 2U);
  std::error_code error;
  if ((now & runs) != runs) fs::permissions(path, now | runs, error);
  if (error) throw broken("cannot make {} executable: {}", path.string(), error.message());
}

}  // namespace

Exit run_export(Parser& parser, Console& console) {
  ProbeFlags probe_flags;
  std::string output;
  std::string prefix;
  bool check = false;
  probe_flags.declare(parser);
  parser.option("-o,--output", output, "DIR", "Where to write kfeat-configure");
  parser.option("--prefix", prefix, "P", "The script's default for its own --prefix");
  parser.flag("--check", check, "Write nothing, and exit 1 if the script is out of date");
  parser.parse();

  if (output.empty()) throw bad_input("export needs -o DIR, the folder for {}", kScriptName);
  if (!is_identifier(prefix + "X"))
    throw bad_input("--prefix: '{}' cannot begin a macro's name", prefix);
  const Probes probes = probe_flags.load(console);
  const auto context = RunFlags{.no_cache = true}.open(console);
  const std::string script = export_script(probes, prefix, *context);
  const fs::path folder = user_path(output);
  const fs::path path = folder / kScriptName;
  bool written = false;
  if (!check) {
    written = !write_outputs(folder, {{kScriptName, script}}, *context).empty();
    make_executable(path);
  } else if (const auto found = try_read(path); found != script) {
    throw finding("{} is {}\nfix: run this command without --check, and commit the script",
                  path.string(), found ? "out of date" : "missing");
  }
  if (!console.quiet) {
    console.print(written ? fmt::format("wrote {}, which asks {}", path.string(),
                                        count_of(probes.size(), "probe"))
                          : fmt::format("{} is up to date", path.string()));
  }
  return Exit::done;
}

}  // namespace kfeat
