#include <set>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "drift/used_probes.hpp"
#include "engine/probe/catalogue.hpp"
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

std::string sha256(const fs::path& file, Context& context) {
  const Finished sum = context.runner.run({.argv = {"sha256sum"}, .input = read_file(file)});
  if (!sum.ok()) throw broken("sha256sum {}", sum.status());
  return sum.out.substr(0, sum.out.find(' '));
}

// The lines by which kfeat.m4 and kfeat-configure.cmake tell, without kfeat, that a script is out
// of date. A pack's file is known by its checksum, so that its path does not change the script.
std::string pack_checksums(const Strings& packs, const Probes& probes, Context& context) {
  std::set<std::string> found;
  for (const auto& pack : packs) {
    if (has(builtin_pack_names(), pack)) {
      found.insert("# pack: " + pack);
      continue;
    }
    const fs::path path = user_path(pack);
    for (const auto& file : is_folder(path) ? list_folder(path) : std::vector{path}) {
      const std::string name = file.filename();
      if (file != path && (name.starts_with('.') || name == "kfeat.toml" ||
                           !(has_suffix(file, ".toml") || has_suffix(file, ".c"))))
        continue;
      const std::string sum = sha256(file, context);
      found.insert("# pack: " + sum);
      std::map<fs::path, fs::path> reads;
      for (const auto& probe : probes) {
        if (!probe.place.starts_with(file.string() + ":")) continue;
        if (probe.kind == Kind::source) reads[probe.subject] = probe.folder;
        for (const auto& entry : local_headers(probe)) reads[entry.first] = probe.folder;
      }
      for (const auto& [header, folder] : reads) {
        found.insert(fmt::format("# reads: {} {} {}", sum, sha256(folder / header, context),
                                 printable(header)));
      }
    }
  }
  return "\n# --- What it was exported from ---\n" + join({found.begin(), found.end()}, "\n") +
         "\n";
}

}  // namespace

Exit run_export(Parser& parser, Console& console) {
  ProbeFlags probe_flags;
  ProbeUsers users;
  std::string output;
  std::string prefix;
  bool check = false;
  probe_flags.declare(parser);
  parser.option("--used-by", users.folders, "DIR",
                "Ask only the probes that this source uses; may be repeated");
  parser.option("-o,--output", output, "DIR", "Where to write kfeat-configure");
  parser.option("--prefix", prefix, "P", "The script's default for its own --prefix");
  parser.flag("--check", check, "Write nothing, and exit 1 if the script is out of date");
  parser.parse();

  if (output.empty()) throw bad_input("export needs -o DIR, the folder for {}", kScriptName);
  if (!is_identifier(prefix + "X"))
    throw bad_input("--prefix: '{}' cannot begin a macro's name", prefix);
  users.prefix = prefix;
  users.any_prefix = prefix.empty();
  const Probes probes = used_probes(probe_flags.load(console), users, console);
  const auto context = RunFlags{.no_cache = true}.open(console);
  std::string script = export_script(probes, prefix, *context);
  script += pack_checksums(probe_flags.names(), probes, *context);
  if (!users.folders.empty()) script += "# used-by: only the probes that the source used\n";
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
