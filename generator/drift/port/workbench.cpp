#include "drift/port/workbench.hpp"

#include "base/binary/elf.hpp"
#include "base/binary/module_file.hpp"
#include "base/support/hash.hpp"
#include "drift/source/build_log.hpp"
#include "target/trees/import_rules.hpp"

namespace kfeat {
namespace {

// Test 7 becomes `(KFEAT_TURN_7 ^ !!(its text))`. A switch that is off is not defined, and one that
// is on is defined as `!KFEAT_TURNED_7`. Either way -Wundef names each test that is reached.
constexpr std::string_view kSwitch = "KFEAT_TURN";
constexpr int kMostMissingHeaders = 50;

std::string with_switches(const SourceFile& file, const VersionTests& tests) {
  std::string text = file.text;
  for (size_t i = tests.all.size(); i-- > 0;) {
    const VersionTest& test = tests.all[i];
    if (test.file != &file) continue;
    text.replace(static_cast<size_t>(test.text.data() - file.text.data()), test.text.size(),
                 fmt::format("({}_{} ^ !!({}))", kSwitch, i, test.text));
  }
  return text;
}

TestSet tests_named_in(std::string_view messages) {
  TestSet tests;
  for (const auto line : lines(messages)) {
    if (!contains(line, "is not defined")) continue;
    for (const auto& name : identifiers_in(line)) {
      if (const auto number = parse_integer(name.substr(name.rfind('_') + 1));
          number && name.starts_with(kSwitch))
        tests.insert(static_cast<size_t>(*number));
    }
  }
  return tests;
}

void read_symbols(const fs::path& object, Strings& defined, Strings& undefined) {
  const ElfFile file(read_file(object), object);
  for (const auto& symbol : file.symbols()) {
    if (!symbol.undefined && !symbol.local) defined.emplace_back(symbol.name);
    if (symbol.undefined && !symbol.weak && !needs_no_export(symbol.name))
      undefined.emplace_back(symbol.name);
  }
}

// The tokens of the preprocessor's output, without its line markers and the config header's part.
std::string own_tokens(std::string_view output) {
  std::string text;
  bool in_config_header = false;
  for (const auto line : lines(output)) {
    if (line.starts_with("# ")) {
      in_config_header = contains(line, "kfeat_config.h\"");
    } else if (!in_config_header) {
      for (const auto token : c_tokens(line)) text.append(token).append(" ");
    }
  }
  return text;
}

Strings switch_flags(const TestSet& turned) {
  Strings flags;
  for (const size_t test : turned)
    flags.push_back(fmt::format("-D{0}_{1}=!{0}ED_{1}", kSwitch, test));
  return flags;
}

}  // namespace

Trial::Score Trial::failures() const {
  std::set<std::string> places;
  std::set<std::string> symbols;
  for (const auto& error : errors)
    error.line > 0 ? places.insert(error.origin()) : symbols.insert(error.message);
  return {places.size(), symbols.size()};
}

std::vector<TrialError> Trial::errors_beyond(const Trial& other) const {
  std::vector<TrialError> beyond = errors;
  std::erase_if(beyond, [&](const TrialError& error) {
    return std::ranges::any_of(other.errors, [&](const TrialError& known) {
      return known.message == error.message && known.origin() == error.origin();
    });
  });
  return beyond;
}

Variables preprocessed_digests(const ModuleBuild& build, Context& context) {
  Variables digests;
  for (const auto& [name, unit] : build.units) {
    Strings arguments = unit.toolchain.flags;
    append(arguments, {"-E", "-w"});
    for (const char* macro : {"__LINE__", "__FILE__", "__BASE_FILE__", "__DATE__", "__TIME__"})
      append(arguments, {fmt::format("-U{}", macro), fmt::format("-D{}=0", macro)});
    arguments.push_back(unit.source);
    context.runner.submit(
        compiler_command(unit.toolchain, arguments), [&, &unit = name](const Finished& run) {
          if (!run.exited()) throw broken("the preprocessor {} on {}", run.status(), unit);
          const std::string text = (run.ok() ? "" : "failed") + own_tokens(run.out);
          // The driver's Makefile may give it the folder's name in a -D.
          digests[unit] = digest(replace_all(text, build.root.native(), ""));
        });
  }
  context.runner.wait();
  return digests;
}

Workbench::Workbench(const RealBuild& first, Engine& its_engine, const VersionTests& tests,
                     const Uses& uses, Context& context)
    : engine(its_engine),
      built_before(first.passed()),
      values(tests.values_on(engine.target().toolchain(), context)),
      build_(first.build),
      tests_(tests),
      uses_(uses),
      context_(context),
      stand_ins_(context.scratch().make_folder()) {
  if (built_before) first_digests = preprocessed_digests(build_, context);
  for (const auto& file : uses.files) {
    const std::string text = with_switches(file, tests);
    if (text != file.text) first.replace_file(file.path, text);
  }
}

bool Workbench::is_newer(size_t test, const TestSet& turned) const {
  return (values.of_tests[test] != turned.contains(test)) == tests_.all[test].true_when_newer;
}

TestSet Workbench::with_side(TestSet turned, const TestSet& tests, bool newer) const {
  for (const size_t test : tests) {
    if (is_newer(test, turned) != newer && turned.erase(test) == 0) turned.insert(test);
  }
  return turned;
}

ModuleBuild Workbench::build_with(const TestSet& turned) const {
  ModuleBuild build = build_;
  for (auto& [name, unit] : build.units) {
    append(unit.toolchain.flags, switch_flags(turned));
    unit.toolchain.flags.emplace_back("-Wno-undef");
  }
  return build;
}

bool Workbench::keeps_code(const TestSet& turned) const {
  return preprocessed_digests(build_with(turned), context_) == first_digests;
}

// An earlier compile stands if the switches differ only in tests that it never reached.
const Workbench::Outcome* Workbench::outcome_for(const std::string& unit,
                                                 const TestSet& turned) const {
  if (!outcomes_.contains(unit)) return nullptr;
  for (const auto& outcome : outcomes_.at(unit)) {
    const auto is_alike = [&](size_t t) {
      return turned.contains(t) == outcome.turned.contains(t);
    };
    if (outcome.done ? std::ranges::all_of(outcome.trial.reached, is_alike)
                     : outcome.turned == turned)
      return &outcome;
  }
  return nullptr;
}

void Workbench::prepare(const TestSet& turned, const Strings& units) {
  for (const auto& entry : build_.units) {
    if ((units.empty() || has(units, entry.first)) && outcome_for(entry.first, turned) == nullptr)
      compile(entry.first, outcomes_[entry.first].emplace_back(Outcome{turned}), 0);
  }
}

Trial Workbench::trial(const TestSet& turned, const Strings& units) {
  prepare(turned, units);
  context_.runner.wait();
  Trial whole;
  for (const auto& entry : build_.units) {
    if (!units.empty() && !has(units, entry.first)) continue;
    const Trial& part = outcome_for(entry.first, turned)->trial;
    append(whole.errors, part.errors);
    whole.reached.insert(part.reached.begin(), part.reached.end());
  }
  if (links && units.empty() && engine.target().uses_symvers()) add_link_errors(turned, whole);
  return whole;
}

void Workbench::compile(const std::string& unit, Outcome& outcome, int tries) {
  const UnitCommand& command = build_.units.at(unit);
  const fs::path folder = context_.scratch().make_folder();
  Strings arguments = command.toolchain.flags;
  std::erase(arguments, "-w");
  append(arguments, switch_flags(outcome.turned));
  append(arguments, {"-Wundef", "-Wno-error=undef", "-g0", "-fno-lto", "-idirafter", stand_ins_,
                     "-c", "-o", folder / "trial.o", command.source});
  ++compiles;
  context_.runner.submit(
      compiler_command(command.toolchain, arguments, folder),
      [this, unit, &outcome, tries, folder](const Finished& run) {
        if (tries < kMostMissingHeaders && stand_in_for(parse_diagnostics(run.err).missing))
          return compile(unit, outcome, tries + 1);
        outcome.trial.reached = tests_named_in(run.err);
        read_errors(unit, run, outcome.trial);
        outcome.has_object = run.ok();
        if (run.ok()) read_symbols(folder / "trial.o", outcome.defined, outcome.undefined);
        outcome.done = true;
        fs::remove_all(folder);
      });
}

// A missing header would end the compile and hide every later error. Its stand-in is one error.
bool Workbench::stand_in_for(const Strings& headers) const {
  if (headers.empty() || headers[0].starts_with('/') || contains(headers[0], "..")) return false;
  fs::create_directories((stand_ins_ / headers[0]).parent_path());
  AtomicFile(stand_ins_ / headers[0], "#error missing\n").commit();
  return true;
}

void Workbench::read_errors(const std::string& unit, const Finished& run, Trial& trial) const {
  const UnitCommand& command = build_.units.at(unit);
  const std::string fault = !run.exited() ? run.trouble : run.ok() ? "" : machine_fault_in(run.err);
  if (!fault.empty()) {
    throw broken("the compile of {} for {} did not run to its end: {}", unit,
                 engine.target().kernel().release, fault);
  }
  for (const auto& said : parse_diagnostics(run.err).errors) {
    TrialError error{build_.error_for(said, command.toolchain.cwd, uses_), unit};
    if (is_within(said.file, stand_ins_)) {
      error.header = fs::path(said.file).lexically_relative(stand_ins_);
      error.message = "no header " + error.header;
      if (const auto use = uses_.headers.find(error.header); use != uses_.headers.end()) {
        // Of the lines that include it, one in this C file is the likeliest.
        const auto own = std::ranges::find(use->second, build_.original(command.source),
                                           [](const Use& at) { return at.file->path; });
        const Use& at = own == use->second.end() ? use->second[0] : *own;
        error.file = at.file->path;
        error.line = at.line;
      }
    }
    trial.errors.push_back(std::move(error));
  }
  if (!run.ok() && trial.errors.empty())
    trial.errors.push_back({{build_.original(command.source), 0, first_error(run.err)}, unit});
}

// While a C file does not compile, it may be the one that defines a symbol.
void Workbench::add_link_errors(const TestSet& turned, Trial& trial) const {
  std::set<std::string> defined;
  bool is_whole = true;
  for (const auto& entry : build_.units) {
    const Outcome& outcome = *outcome_for(entry.first, turned);
    defined.insert(outcome.defined.begin(), outcome.defined.end());
    is_whole = is_whole && outcome.has_object;
  }
  for (const auto& [unit, command] : build_.units) {
    for (const auto& symbol : outcome_for(unit, turned)->undefined) {
      if (defined.contains(symbol)) continue;
      const std::string obstacle = engine.target().find_export(symbol, uses_.is_gpl).obstacle;
      if (obstacle.empty() || (!is_whole && !is_kernel_symbol(symbol))) continue;
      trial.errors.push_back({{build_.original(command.source), 0, obstacle},
                              unit,
                              "",
                              is_kernel_symbol(symbol) ? symbol : ""});
    }
  }
}

}  // namespace kfeat
