#include "engine/facts.hpp"

#include "engine/declarations.hpp"
#include "engine/forecast.hpp"
#include "engine/snippets.hpp"
#include "engine/source.hpp"
#include "engine/verdicts.hpp"

namespace kfeat {
namespace {

bool reads_survey(const Query& query) {
  return query.ask == Ask::macro || query.ask == Ask::rdma_files || query.ask == Ask::declaration;
}

// Whether the user's words are in it, so that the survey tells if it can be spared, or shared.
bool gains_from_survey(const Query& query) {
  return query.ask == Ask::expansion || query.premise.role != Role::unknown;
}

std::optional<Fact> first_failure(const Compiled& compiled) {
  for (const auto& error : compiled.diagnostics.errors) {
    if (!error.warning) return failure(error);
  }
  return std::nullopt;
}

// The headers on the include path that a program, or a header beside it, includes, however the
// directive is spelt. -H omits one that was read before, so the text's own lines count too.
Strings own_includes(const Query& program, const Compiled& compiled, const Strings& files,
                     const Toolchain& toolchain) {
  Strings names;
  for (const auto& [file, includer] : compiled.diagnostics.opened) {
    if (!includer.empty() &&
        (!is_within(includer, program.folder) || !toolchain.header_name(includer).empty()))
      continue;
    if (const std::string name = toolchain.header_name(file); !name.empty())
      append_new(names, name);
  }
  Strings written = named_includes(program.text);
  append(written, hidden_lookups(program.text).names);
  for (const auto& name : written) {
    const auto path = toolchain.find_header(name);
    if (path && has(files, path->native())) append_new(names, name);
  }
  std::erase_if(names, [&](const std::string& name) { return has(program.includes, name); });
  return names;
}

}  // namespace

Facts::Facts(Compiler& compiler, bool share, Workshop& shop)
    : compiler_(compiler),
      share_(share),
      shop_(shop),
      store_(compiler.toolchain(), share && shop.cache.enabled() ? &shop.cache : nullptr),
      precompiler_(compiler),
      batcher_(share) {}

const Fact* Facts::want(const Query& query) {
  if (query.ask == Ask::header && share_) {
    const auto [known, added] = headers_.try_emplace(query.text);
    if (added) known->second.holds = compiler_.toolchain().find_header(query.text).has_value();
    return &known->second;
  }
  if (const Fact* fact = store_.find(query)) return fact;
  if (const auto state = surveys_.find(query.includes);
      state != surveys_.end() && state->second.failure && reads_survey(query)) {
    return &*state->second.failure;  // a fault, and so not stored
  }
  if (auto fact = known_without_compiling(query)) return &store_.add(query, std::move(*fact));
  wanted_[query.includes].emplace(query.key(), query);
  return nullptr;
}

const Fact& Facts::need(const Query& query) {
  if (const Fact* fact = want(query)) return *fact;
  throw Pending();
}

void Facts::expect(const Strings& includes) {
  if (share_ && store_.find(includes_query(includes)) == nullptr) expected_.insert(includes);
}

const Survey* Facts::survey_of(const Strings& includes) const {
  const auto found = surveys_.find(includes);
  return found == surveys_.end() || !found->second.survey ? nullptr : &*found->second.survey;
}

std::optional<Fact> Facts::known_without_compiling(const Query& query) {
  const Survey* survey = survey_of(query.includes);
  if (survey == nullptr) return std::nullopt;
  if (query.ask == Ask::macro) return survey->function_like_macro(query.text);
  if (query.ask == Ask::rdma_files) {
    return Fact{.holds = true, .names = {survey->rdma_files().begin(), survey->rdma_files().end()}};
  }
  for (const auto& name : query.needs) {
    if (share_ && !survey->mentions(name))
      return Fact{.diagnostic = name + " occurs nowhere in these headers"};
  }
  return std::nullopt;
}

void Facts::run_round() {
  plan_round();
  shop_.runner.wait();
}

void Facts::plan_round() {
  const auto wanted = std::exchange(wanted_, {});
  std::vector<Query> programs;
  const size_t busy = static_cast<size_t>(std::count_if(
      wanted.begin(), wanted.end(), [](const auto& entry) { return !entry.first.empty(); }));
  for (const auto& [includes, by_key] : wanted) {
    std::vector<Query> queries;
    for (const auto& [key, query] : by_key)
      (query.ask == Ask::program ? programs : queries).push_back(query);
    plan_scope(includes, queries,
               std::max<size_t>(1, shop_.runner.jobs() / std::max<size_t>(1, busy)));
  }
  next_index_.reset();
  const auto start_alone = [this](const Query& program) { start_batch({program}, true); };
  if (share_) {
    precompiler_.prepare(programs, start_alone);
  } else {
    std::for_each(programs.begin(), programs.end(), start_alone);
  }
  for (const auto& includes : std::exchange(expected_, {})) {
    if (!surveys_.contains(includes)) start_survey(includes, true);
  }
}

void Facts::plan_scope(const Strings& includes, const std::vector<Query>& queries, size_t cores) {
  const bool surveyed = surveys_.contains(includes);
  const bool to_survey = std::any_of(queries.begin(), queries.end(), [&](const Query& query) {
    return surveyed ? query.ask == Ask::macro
                    : reads_survey(query) || (share_ && gains_from_survey(query));
  });
  if (to_survey) start_survey(includes, cores > 1);
  // The survey will spare some checks and add others, and one file should hold them all.
  if (to_survey && share_ && !surveyed) return;

  std::map<Ask, std::vector<Query>> by_kind;
  for (const auto& query : queries) by_kind[query.ask].push_back(query);
  // The index is large, so it lives only while one round is planned.
  const bool to_index = surveyed && !by_kind[Ask::declaration].empty();
  const auto unit = to_index ? take_index(includes) : nullptr;
  const Query bare = includes_query(includes);
  if (batcher_.is_limited(bare) && store_.find(bare) == nullptr) {
    // An error had no owner. If the headers are at fault, halving the file would never end it.
    start_batch({bare}, false);
  } else {
    if (unit && share_) add_likely_callees(by_kind[Ask::check], by_kind[Ask::expansion], *unit);
    const Knowledge known{survey_of(includes), unit.get()};
    auto batches = batcher_.divide(std::move(by_kind[Ask::check]), cores, known);
    append(batches, batcher_.divide(std::move(by_kind[Ask::expansion]), 1, known));
    for (const auto& batch : batches)
      start_batch(batch, batch.size() == 1 && batch[0].is_includes_check());
    for (const auto& query : by_kind[Ask::header]) start_header_lookup(query);
  }
  if (!unit) return;
  shop_.runner.start_jobs();
  Quoter quoter(*unit, compiler_.toolchain());
  for (const auto& query : by_kind[Ask::declaration])
    store_.add(query, to_fact(quoter.look_up(query.text, query.subject)));
}

std::unique_ptr<Preprocessed> Facts::take_index(const Strings& includes) {
  if (next_index_ && next_indexed_ == includes) return std::move(next_index_);
  return std::make_unique<Preprocessed>(read_file(surveys_.at(includes).text));
}

// The judge will ask about the functions that an expansion calls, which would take a further parse.
void Facts::add_likely_callees(std::vector<Query>& checks, const std::vector<Query>& expansions,
                               const Preprocessed& unit) {
  std::set<std::string> asked;
  for (const auto& check : checks) {
    if (check.harvest == Harvest::parameters) asked.insert(check.subject);
  }
  for (const auto& expansion : expansions) {
    for (const auto& name : likely_callees(expansion.subject, unit)) {
      Query query = parameters_query(expansion.includes, name);
      if (asked.insert(name).second && store_.find(query) == nullptr)
        checks.push_back(std::move(query));
    }
  }
}

void Facts::start_survey(const Strings& includes, bool index_now) {
  SurveyState& state = surveys_[includes];
  if (std::exchange(state.running, true)) return;
  const bool settling = state.survey.has_value();
  const Job job{survey_source(includes), Stage::preprocess, {settling ? "-dM" : "-dD"}};
  compiler_.submit(job, [this, &state, includes, index_now](const Compiled& compiled) {
    state.running = false;
    state.failure = first_failure(compiled);
    if (state.failure) return state.survey.reset();
    store_.add_files(includes, compiled.dependencies);
    if (!compiled.listed) store_.distrust(includes);
    std::string text = read_file(compiled.output);
    if (state.survey) return state.survey->settle_macros(text);
    state.survey.emplace(text);
    state.text = compiled.output;
    if (!index_now || next_index_) return;
    next_index_ = std::make_unique<Preprocessed>(std::move(text));
    next_indexed_ = includes;
  });
}

void Facts::start_header_lookup(const Query& query) {
  compiler_.submit(
      {include_lines({query.text}), Stage::preprocess}, [this, query](const Compiled& compiled) {
        const auto& [errors, fault, opened, missing] = compiled.diagnostics;
        const bool absent = has(missing, query.text) && contains(errors.at(0).file, kProbeStem);
        store_.add(query, {.holds = !absent});
      });
}

void Facts::start_batch(const Batch& batch, bool allow_precompiled) {
  const Query& first = batch[0];
  const Precompiled* header = allow_precompiled ? precompiler_.find(first.includes) : nullptr;
  Job job{build_source(batch, compiler_.toolchain(), header != nullptr ? header->includes : 0),
          first.ask == Ask::expansion ? Stage::preprocess : Stage::compile};
  if (std::any_of(batch.begin(), batch.end(), [](const Query& q) { return q.needs_dwarf(); })) {
    job.flags.emplace_back("-g");
  }
  // A compile that fails may leave no dependency file; -H still lists what it opened.
  if (first.ask == Ask::program && contains(first.text, "include")) job.flags.emplace_back("-H");
  if (!first.folder.empty()) append(job.flags, {"-iquote", first.folder});
  std::function<void()> retry;
  if (header != nullptr) {
    job.precompiled = header->path;
    retry = [this, batch] { start_batch(batch, false); };
  }
  compiler_.submit(
      job, [this, batch, header](const Compiled& c) { finish_batch(batch, c, header); }, retry);
}

void Facts::finish_batch(const Batch& batch, const Compiled& compiled, const Precompiled* header) {
  const Query& first = batch[0];
  Strings files = compiled.dependencies;
  for (const auto& entry : compiled.diagnostics.opened) {
    files.push_back(compiler_.toolchain().resolve(entry.first));
  }
  if (header != nullptr) append(files, header->dependencies);
  store_.add_files(first.includes, files);
  store_.add_lookups(first.includes, {compiled.diagnostics.missing}, first.folder);
  if (!compiled.listed && compiled.diagnostics.errors.empty()) store_.distrust(first.includes);
  if (first.ask == Ask::program)
    store_.add_lookups(first.includes, hidden_lookups(first.text), first.folder);

  auto verdicts = judge_batch(batch, compiled);
  for (size_t i = 0; i < batch.size(); ++i) {
    auto& [fact, limit] = verdicts[i];
    if (!fact) {
      if (limit > 0) batcher_.limit(batch[i], limit);
      continue;
    }
    if (first.ask == Ask::program)
      fact->opened = own_includes(first, compiled, files, compiler_.toolchain());
    store_.add(batch[i], std::move(*fact));
  }
}

}  // namespace kfeat
