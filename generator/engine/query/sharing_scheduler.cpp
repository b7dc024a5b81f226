#include "engine/query/sharing_scheduler.hpp"

#include "engine/query/declarations.hpp"
#include "engine/query/prediction.hpp"
#include "engine/query/source.hpp"
#include "target/compile/header_scans.hpp"

namespace kfeat {
namespace {

// So many preprocessed lists of includes are held for each core. That keeps the cores busy through
// a round, and shows which prefixes are worth precompiling.
constexpr size_t kListsForACore = 16;

}  // namespace

SharingScheduler::SharingScheduler(Compiler& compiler)
    : compiler_(compiler),
      cache_(compiler.toolchain(), compiler.context().cache),
      headers_(compiler, cache_),
      files_(compiler, cache_, headers_) {}

size_t SharingScheduler::progress() const {
  return cache_.added() + headers_.runs_finished() + files_.replans();
}

void SharingScheduler::expect(const Strings& includes) {
  if (cache_.find(CheckQuery{includes}) == nullptr) expected_.insert(includes);
}

const QueryResult* SharingScheduler::request(Query query) {
  if (const auto* header = std::get_if<HeaderQuery>(&query)) {
    const auto [known, added] = header_results_.try_emplace(header->name);
    if (added)
      known->second =
          HeaderQuery::Result{compiler_.toolchain().find_header(header->name).has_value()};
    return &known->second;
  }
  if (const QueryResult* result = cache_.find(query)) return result;
  if (const QueryResult* result = answer_without_compiling(query)) return result;
  Group& group = wanted_[includes_of(query)];
  if (!group.keys.insert(key_of(query)).second) return nullptr;
  const Overloaded add_to_group{
      [](HeaderQuery&) {},
      [&](MacroQuery& macro) {
        group.needs_summary = group.needs_macros = true;
        group.needs_dwarf = group.needs_dwarf || macro.then_dwarf;
      },
      [&](RdmaFilesQuery&) { group.needs_summary = true; },
      [&](DeclarationQuery& declaration) {
        group.needs_summary = true;
        group.declarations.push_back(std::move(declaration));
      },
      [&](SilencedCallsQuery&) { group.needs_silenced_calls = true; },
      [&](ExpansionQuery& expansion) {
        group.needs_summary = true;
        group.expansions.push_back(std::move(expansion));
      },
      [&](CheckQuery& check) {
        // If it names something from a pack, the summary may show that it needs no compile.
        if (check.expected.role != ExpectedDeclaration::Role::unknown) group.needs_summary = true;
        group.checks.push_back(std::move(check));
      },
      [&](ProgramQuery& program) { group.programs.push_back(std::move(program)); },
      [&](LinkQuery& link) { group.links.push_back(std::move(link)); }};
  std::visit(add_to_group, query);
  return nullptr;
}

const QueryResult* SharingScheduler::answer_without_compiling(const Query& query) {
  // In user space any header may be a system header, where the compiler gives no warnings.
  if (std::holds_alternative<SilencedCallsQuery>(query) &&
      has(compiler_.toolchain().flags, "-nostdinc") &&
      !cache_.may_silence_calls(includes_of(query)))
    return &cache_.add(query, SilencedCallsQuery::Result());
  const PreprocessedHeaders* headers = headers_.find(includes_of(query));
  if (headers == nullptr) return nullptr;
  const auto& [summary, error, rdma_files, text, base] = *headers;
  const auto known = [&](QueryResult result) {
    return &(headers->error ? cache_.add_for_this_run(query, std::move(result))
                            : cache_.add(query, std::move(result)));
  };
  if (const auto* macro = std::get_if<MacroQuery>(&query)) {
    if (error) return known(MacroQuery::Result{error});
    if (summary->knows_macro(macro->name))
      return known(MacroQuery::Result{.arity = summary->macros().arity(macro->name),
                                      .needs_compile = !summary->matches_real_compile()});
  } else if (std::holds_alternative<RdmaFilesQuery>(query)) {
    return known(RdmaFilesQuery::Result{error, rdma_files});
  } else if (std::holds_alternative<DeclarationQuery>(query) && error) {
    return known(DeclarationQuery::Result{error});
  } else if (const auto* check = std::get_if<CheckQuery>(&query); check != nullptr && summary) {
    for (const auto& name : check->needs) {
      if (!summary->mentions(name))
        return known(CheckQuery::Result{CompileError{name + " occurs nowhere in these headers"}});
    }
  }
  return nullptr;
}

// Drops what the round has no use for, and says how many more lists may be preprocessed. A list
// that nothing waits for stays until its room is needed, since a later probe may come back to it.
size_t SharingScheduler::make_room(const std::map<Strings, Group>& wanted) {
  const size_t most = kListsForACore * compiler_.context().runner.jobs();
  std::set<Strings> in_use;
  size_t coming = 0;
  for (const auto& [includes, group] : wanted) {
    in_use.insert(includes);
    if (group.needs_summary && headers_.find(includes) == nullptr) ++coming;
  }
  if (headers_.size() + coming > most) headers_.keep_only(in_use);
  in_use.merge(headers_.bases());
  in_use.insert(expected_.begin(), expected_.end());
  files_.keep_only_for(in_use);
  return most - std::min(most, headers_.size());
}

void SharingScheduler::start_round() {
  auto wanted = std::exchange(wanted_, {});
  size_t room = make_room(wanted);
  // The queries without includes, such as the canaries, are too quick to deserve a core.
  const size_t busy = std::max<size_t>(1, wanted.size() - wanted.count({}));
  const size_t cores = std::max<size_t>(1, compiler_.context().runner.jobs() / busy);
  std::vector<const std::vector<DeclarationQuery>*> to_quote;
  for (auto& [includes, group] : wanted) {
    // The summary will spare some checks and add others, and one file should hold them all.
    if (group.needs_summary && headers_.find(includes) == nullptr) {
      expected_.erase(includes);
      // The queries of a list that finds no room are asked for again in the next round.
      if (room == 0) continue;
      --room;
      preprocess(includes, group.needs_dwarf, cores > 1);
    } else {
      plan_checks(includes, group, cores);
      if (!group.declarations.empty()) to_quote.push_back(&group.declarations);
    }
    files_.add(group.programs, cores);
    start_lone_jobs(includes, group);
  }
  for (const auto& includes : std::exchange(expected_, {})) {
    if (room == 0 || headers_.find(includes) != nullptr) continue;
    --room;
    preprocess(includes, true, true);
  }
  files_.start();
  for (const auto* queries : to_quote) quote_declarations(*queries);
  headers_.drop_index();
}

// For the plan of precompiled headers this counts as 1.4 parses: 0.4 for preprocessing, and one for
// the compile that will follow.
void SharingScheduler::preprocess(const Strings& includes, bool needs_dwarf, bool index_too) {
  files_.add({includes, 1.4, needs_dwarf, [=, this](const Precompiled* base) {
                headers_.preprocess(includes, base, index_too);
              }});
}

void SharingScheduler::plan_checks(const Strings& includes, Group& group, size_t cores) {
  if (group.needs_macros) headers_.settle_macros(includes);
  const bool looks_ahead = !group.declarations.empty() && (cores > 1 || !group.expansions.empty());
  const HeaderIndex* index = looks_ahead ? &headers_.index_of(includes) : nullptr;
  if (index != nullptr) add_likely_callees(group, *index);
  // If a program with the same includes compiles, that is their control.
  if (group.checks.size() == 1 && group.checks[0].is_empty() && !group.programs.empty())
    group.checks.clear();
  files_.add(group.checks, cores, index);
  files_.add(group.expansions);
}

void SharingScheduler::start_lone_jobs(const Strings& includes, const Group& group) {
  if (const SilencedCallsQuery query{includes}; group.needs_silenced_calls) {
    find_silenced_calls(includes, compiler_, [this, query](Strings names) {
      cache_.add(query, SilencedCallsQuery::Result{std::move(names)});
    });
  }
  for (const auto& link : group.links) {
    submit_link(link, compiler_,
                [this, link](const LinkResult& result, const std::optional<Inputs>& inputs) {
                  inputs ? cache_.add(link, result) : cache_.add_for_this_run(link, result);
                  cache_.add_inputs(link.includes, inputs.value_or(Inputs()));
                });
  }
}

// The compilers run meanwhile.
void SharingScheduler::quote_declarations(const std::vector<DeclarationQuery>& queries) {
  compiler_.context().runner.start_jobs();
  Quoter quoter(headers_.index_of(queries[0].includes), compiler_.toolchain());
  for (const auto& query : queries)
    cache_.add(query,
               DeclarationQuery::Result{.declarations = quoter.look_up(query.name, query.member)});
}

// Once a macro is expanded, the evaluator asks about the functions that it calls. Asking about them
// now saves a further parse.
void SharingScheduler::add_likely_callees(Group& group, const HeaderIndex& index) {
  for (const auto& expansion : group.expansions) {
    for (const auto& name : likely_callees(expansion.macro, index)) {
      CheckQuery check = parameters_query(expansion.includes, name);
      if (group.keys.insert(key_of(check)).second && cache_.find(check) == nullptr)
        group.checks.push_back(std::move(check));
    }
  }
}

}  // namespace kfeat
