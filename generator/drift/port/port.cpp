#include "drift/port/port.hpp"

#include "drift/port/patch.hpp"
#include "drift/port/repair.hpp"
#include "drift/source/build_log.hpp"
#include "drift/source/gate.hpp"
#include "drift/source/suggest.hpp"
#include "engine/probe/catalogue.hpp"
#include "engine/probe/pack_file.hpp"

namespace kfeat {
namespace {

// The driver as make builds it on one target, with the answers to some probes.
struct TargetBuild {
  TargetBuild(const PortRequest& request, Target& target, std::optional<Engine>& engine,
              const Probes& probes, const Variables& files, Context& context)
      : report([&] {
          Report answers = engine->run(probes);
          answers.prefix = request.prefix;
          return answers;
        }()),
        side{target, engine, report, [] {}},
        made(request.source, side, context, files) {}

  Report report;
  LiveSide side;
  RealBuild made;
};

class Porter {
 public:
  Porter(const PortRequest& request, Context& context)
      : request_(request),
        context_(context),
        uses_({request.source.folder}),
        tests_(uses_, request.source.folder) {
    for (const auto& entry : request.targets)
      engines_.emplace_back(std::in_place, entry.target, EngineOptions(), context);
  }

  PortResult run() {
    context_.console.status(fmt::format("building on {}; the source has {}",
                                        count_of(engines_.size(), "target"),
                                        count_of(tests_.all.size(), "version test")));
    before_ = build_everywhere(request_.given, {});
    set_up_benches();
    mend_failing_targets();
    context_.console.status("finding the change behind each test");
    const std::vector<Cluster> clusters = find_clusters(benches_, tests_, context_);
    HeaderViews views(benches_, units_with_errors(clusters), uses_, context_);
    const Decisions decisions =
        decide_replacements(clusters, benches_, views, tests_, request_.given, context_.console);
    describe_tests(decisions);
    write_pack(decisions);
    const Variables files =
        converted_files(decisions.replacements, tests_, request_.source.folder, request_.prefix);
    result_.patch = patch_text(files, request_.source.folder, context_);
    prove(files, views);
    for (const auto& bench : benches_) result_.compiles += bench.compiles;
    return std::move(result_);
  }

 private:
  std::list<TargetBuild> build_everywhere(const Probes& probes, const Variables& files) {
    std::list<TargetBuild> builds;
    auto engine = engines_.begin();
    for (const auto& entry : request_.targets) {
      context_.console.progress("building on " + printable(entry.name));
      builds.emplace_back(request_, entry.target, *engine++, probes, files, context_);
    }
    context_.runner.wait();
    for (auto& build : builds) {
      build.made.finish();
      if (!build.made.passed()) build.made.require_sound_tree();
    }
    result_.builds += builds.size();
    return builds;
  }

  void set_up_benches() {
    tests_.find_directions(request_.targets[0].target.toolchain(), context_);
    // An undefined symbol of one C file is mostly another's. It is the kernel's if some target
    // knows it, or modpost has missed it.
    Strings missed;
    for (const auto& build : before_) append(missed, undefined_symbols_in(build.made.errors()));
    const auto is_kernel_symbol = [missed, this](const std::string& name) {
      return has(missed, name) ||
             std::ranges::any_of(request_.targets, [&](const PortTarget& entry) {
               return entry.target.uses_symvers() &&
                      entry.target.kernel_symvers().find(name) != nullptr;
             });
    };
    for (auto& build : before_) {
      benches_.emplace_back(build.made,
                            **std::next(engines_.begin(), static_cast<long>(benches_.size())),
                            tests_, uses_, context_);
      benches_.back().is_kernel_symbol = is_kernel_symbol;
    }
    for (auto& bench : benches_) bench.prepare({});
  }

  void mend_failing_targets() {
    auto entry = request_.targets.begin();
    for (auto& bench : benches_) {
      const std::string name = printable(entry++->name);
      if (bench.built_before) {
        for (const auto& warning : bench.trial({}).errors) {
          context_.console.notice(
              fmt::format("{} builds, so its code stays as it is, though it looks wrong: {}: {}",
                          name, warning.origin(), warning.message));
        }
        continue;
      }
      context_.console.status(fmt::format("looking for the branches that {} needs", name));
      bench.must_stay = tests_that_must_stay(bench, benches_, tests_);
      bench.choice = find_repair(bench, tests_, context_);
    }
  }

  std::set<std::string> units_with_errors(const std::vector<Cluster>& clusters) {
    std::set<std::string> units;
    for (const auto& cluster : clusters) {
      for (const auto& failure : cluster.failures) {
        for (const auto& error : failure.errors) units.insert(error.unit);
      }
    }
    for (auto& bench : benches_) {
      for (const auto& error :
           bench.built_before ? Trial().errors : bench.trial(bench.choice).errors)
        units.insert(error.unit);
    }
    return units;
  }

  void describe_tests(const Decisions& decisions) {
    for (const auto& test : tests_.all) result_.tests.push_back({test.place(), test.condition()});
    for (const auto& [test, why] : decisions.left) result_.tests[test].why_left = why;
    for (const auto& replacement : decisions.replacements) {
      for (const size_t test : replacement.tests) {
        result_.tests[test].new_condition =
            join(words(replace_all(new_condition(tests_.all[test], replacement, request_.prefix),
                                   "\\\n", " ")),
                 " ");
        for (const auto& term : replacement.terms) result_.tests[test].probes.push_back(term.probe);
        for (const size_t target : replacement.mended)
          result_.tests[test].wrong_on.push_back(request_.targets[target].name);
        // A test of the same version that compiles either way may well be about the same change.
        for (const auto& [other, why] : decisions.left) {
          if (why != WhyLeft::both_compile || tests_.all[other].version != tests_.all[test].version)
            continue;
          for (const auto& term : replacement.terms)
            append_new(result_.tests[other].probes_of_version, term.probe);
        }
      }
    }
  }

  void write_pack(const Decisions& decisions) {
    result_.probes = decisions.probes;
    Strings tables;
    for (const auto& made : decisions.probes) {
      Strings conditions;
      for (const auto& test : result_.tests) {
        if (has(test.probes, made.probe.name)) append_new(conditions, test.condition);
      }
      const std::string doc = conditions.empty() ? "" : "Replaces " + join(conditions, ", and ");
      if (const std::string text = made.tables(doc); !text.empty()) tables.push_back(text);
    }
    result_.pack = join(tables, "\n");
  }

  // Only make's verdict counts, with the header that `kfeat configure` makes from the pack's text.
  void prove(const Variables& files, HeaderViews& views) {
    std::list<TargetBuild> patched;
    if (!files.empty()) {
      context_.console.status("building the patched driver on every target");
      Probes probes = request_.given;
      if (!result_.pack.empty()) append(probes, parse_pack_file(result_.pack, "probes.toml", ""));
      patched = build_everywhere(order_probes(std::move(probes)), files);
    }
    auto before = before_.begin();
    auto bench = benches_.begin();
    for (const auto& after : files.empty() ? before_ : patched) {
      const std::string& name = request_.targets[result_.targets.size()].name;
      const std::vector<BuildError> errors = errors_of(after.made, after.report.target, uses_);
      if (bench->built_before && !files.empty() &&
          (!errors.empty() ||
           preprocessed_digests(after.made.build, context_) != bench->first_digests)) {
        throw broken(
            "the patch would {} on {}, where the driver builds now, so none is written{}",
            errors.empty() ? "change the preprocessed code" : "break the build", name,
            errors.empty() ? "" : fmt::format("\n{}: {}", errors[0].origin(), errors[0].message));
      }
      result_.targets.push_back({name, after.report.target, errors_before(*before, *bench),
                                 explained(errors, *bench, views)});
      ++before;
      ++bench;
    }
  }

  // A missing header ends a real compile, so a trial may show the errors behind it too.
  size_t errors_before(const TargetBuild& build, Workbench& bench) const {
    if (bench.built_before) return 0;
    std::vector<BuildError> tried;
    for (const auto& error : bench.trial({}).errors) {
      if (error.line > 0) add_once(tried, error);
    }
    return std::max(tried.size(), errors_of(build.made, build.report.target, uses_).size());
  }

  // The trial has the same errors as the build, and knows which C file each comes from.
  std::vector<LeftError> explained(const std::vector<BuildError>& errors, Workbench& bench,
                                   const HeaderViews& views) {
    if (errors.empty()) return {};
    const Trial trial = bench.trial(bench.choice);
    std::vector<LeftError> left;
    std::map<Workbench*, std::vector<std::pair<size_t, Loss>>> by_older;
    for (const auto& error : errors) {
      left.push_back({error, "", std::nullopt, advice_for_error(error)});
      const auto tried = std::ranges::find_if(trial.errors, [&](const TrialError& other) {
        return other.header.empty() ? other.message == error.message
                                    : contains(error.message, other.header);
      });
      const auto name =
          tried == trial.errors.end() ? std::nullopt : missing_name(*tried, benches_, views);
      if (!name) continue;
      left.back().missing = name->text();
      // The nearest kernel that has the name says most about what became of it.
      Workbench* older = nullptr;
      for (auto& other : benches_) {
        const bool has_it =
            name->is_header
                ? other.engine.target().toolchain().find_header(name->subject).has_value()
                : views.form_of(*name, other, tried->unit).exists;
        if (has_it && &other != &bench &&
            (older == nullptr || other.values.version_code > older->values.version_code))
          older = &other;
      }
      if (older == nullptr) continue;
      const Strings headers = views.form_of(*name, *older, tried->unit).headers;
      by_older[older].emplace_back(left.size() - 1,
                                   Loss{*name, headers.empty() ? "" : headers.back()});
    }
    for (const auto& [older, losses] : by_older) {
      std::vector<Loss> names;
      for (const auto& loss : losses) names.push_back(loss.second);
      const auto successors = successors_of(names, older->engine, bench.engine);
      for (size_t i = 0; i < losses.size(); ++i) left[losses[i].first].successor = successors[i];
    }
    return left;
  }

  const PortRequest& request_;
  Context& context_;
  const Uses uses_;
  VersionTests tests_;
  std::list<std::optional<Engine>> engines_;
  std::list<TargetBuild> before_;
  Workbenches benches_;
  PortResult result_;
};

}  // namespace

PortResult port_driver(const PortRequest& request, Context& context) {
  return Porter(request, context).run();
}

}  // namespace kfeat
