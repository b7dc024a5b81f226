#include "query/sharing_scheduler.hpp"

#include "compile/header_scans.hpp"
#include "query/attribution.hpp"
#include "query/batching.hpp"
#include "query/declarations.hpp"
#include "query/prediction.hpp"
#include "query/results.hpp"
#include "query/source.hpp"

namespace kfeat {

SharingScheduler::SharingScheduler(Compiler& compiler)
    : compiler_(compiler),
      cache_(compiler.toolchain(), compiler.context().cache),
      headers_(compiler, cache_),
      precompiler_(compiler) {}

size_t SharingScheduler::progress() const {
  return cache_.added() + headers_.runs_finished() + limits_lowered_;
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
      [&](MacroQuery&) { group.needs_summary = group.needs_macros = true; },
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
  const auto& [summary, error, rdma_files, text] = *headers;
  const auto known = [&](QueryResult result) {
    return &(headers->error ? cache_.add_for_this_run(query, std::move(result))
                            : cache_.add(query, std::move(result)));
  };
  if (const auto* macro = std::get_if<MacroQuery>(&query)) {
    if (error) return known(MacroQuery::Result{error});
    if (summary->knows_macro(macro->name))
      return known(MacroQuery::Result{.arity = summary->macros().arity(macro->name),
                                      .needs_compile = !summary->shows_what_compiles()});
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

void SharingScheduler::start_round() {
  auto wanted = std::exchange(wanted_, {});
  // The queries without includes, such as the canaries, are too quick to deserve a core.
  const size_t busy = std::max<size_t>(1, wanted.size() - wanted.count({}));
  const size_t cores = std::max<size_t>(1, compiler_.context().runner.jobs() / busy);
  std::vector<ProgramQuery> programs;
  std::vector<Strings> program_includes;
  for (auto& [includes, group] : wanted) {
    plan_group(includes, group, cores);
    program_includes.insert(program_includes.end(), group.programs.size(), includes);
    append(programs, std::move(group.programs));
    if (const SilencedCallsQuery query{includes}; group.needs_silenced_calls) {
      find_silenced_calls(includes, compiler_, [this, query](Strings names) {
        cache_.add(query, SilencedCallsQuery::Result{std::move(names)});
      });
    }
    for (const auto& link : group.links) {
      submit_link(link, compiler_, [this, link](const LinkResult& result) {
        cache_.add_for_this_run(link, result);
      });
    }
  }
  headers_.drop_index();
  const auto waiting = std::make_shared<std::vector<ProgramQuery>>(std::move(programs));
  precompiler_.prepare(program_includes, [this, waiting](size_t at) {
    const ProgramQuery& program = waiting->at(at);
    start_file(std::vector{program}, precompiler_.find(program.includes));
  });
  for (const auto& includes : std::exchange(expected_, {})) headers_.preprocess(includes, true);
}

void SharingScheduler::plan_group(const Strings& includes, Group& group, size_t cores) {
  const bool preprocessed = headers_.find(includes) != nullptr;
  // The summary will spare some checks and add others, and one file should hold them all.
  if (group.needs_summary && !preprocessed) return headers_.preprocess(includes, cores > 1);
  if (group.needs_macros) headers_.settle_macros(includes);

  const auto index = group.declarations.empty() ? nullptr : headers_.take_index(includes);
  if (const CheckQuery bare{includes}; limit_of(bare) > 0 && cache_.find(bare) == nullptr) {
    // An error had no owner. If the headers are at fault, halving the file would never end it.
    start_file(std::vector{bare}, nullptr);
  } else {
    if (index) add_likely_callees(group, *index);
    start_files(group.checks, cores, index.get());
    start_files(group.expansions, 1, nullptr);
  }
  if (!index) return;
  compiler_.context().runner.start_jobs();
  Quoter quoter(*index, compiler_.toolchain());
  for (const auto& query : group.declarations)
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

size_t SharingScheduler::limit_of(const Query& query) const {
  const auto found =
      limits_.empty() ? limits_.end() : limits_.find({includes_of(query), key_of(query)});
  return found == limits_.end() ? 0 : found->second;
}

template <typename Kind>
void SharingScheduler::start_files(const std::vector<Kind>& queries, size_t cores,
                                   const HeaderIndex* index) {
  std::vector<BatchItem> items;
  for (const auto& query : queries) {
    BatchItem& item =
        items.emplace_back(BatchItem{has_lasting_word(text_of(query)) ? 1 : limit_of(query)});
    if constexpr (std::is_same_v<Kind, CheckQuery>)
      item.likely_to_fail =
          index != nullptr && cores > 1 && predict_failure(query.expected, *index);
  }
  for (const auto& positions : divide_into_files(items, cores)) {
    std::vector<Kind> file;
    file.reserve(positions.size());
    for (const size_t at : positions) file.push_back(queries[at]);
    const bool only_includes = file.size() == 1 && key_of(file[0]) == key_of(CheckQuery());
    start_file(file, only_includes ? precompiler_.find(file[0].includes) : nullptr);
  }
}

template <typename Kind>
void SharingScheduler::start_file(const std::vector<Kind>& queries, const Precompiled* header) {
  CompileJob job =
      job_for(queries, compiler_.toolchain(), {header != nullptr ? header->includes : 0});
  std::function<void()> without_header;
  if (header != nullptr) {
    job.precompiled = header->path;
    without_header = [this, queries] { start_file(queries, nullptr); };
  }
  const auto finish = [=, this](const Compiled& compiled) {
    finish_file(queries, compiled, header);
  };
  compiler_.submit(job, finish, without_header);
}

template <typename Kind>
void SharingScheduler::finish_file(const std::vector<Kind>& queries, const Compiled& compiled,
                                   const Precompiled* header) {
  const Strings& includes = queries[0].includes;
  const ProgramQuery* program = nullptr;
  if constexpr (std::is_same_v<Kind, ProgramQuery>) program = queries.data();
  const Strings behind_header = header != nullptr ? header->dependencies : Strings();
  cache_.add_compile(includes, compiled, behind_header, program);

  const auto outcomes = attribute_errors(
      queries.size(), compiled.diagnostics,
      program != nullptr
          ? target_headers_opened(*program, compiled.diagnostics, compiler_.toolchain())
          : Strings());
  auto results = std::holds_alternative<Passed>(outcomes[0])
                     ? read_results(queries, compiled.output)
                     : std::vector<typename Kind::Result>(queries.size());
  if constexpr (std::is_same_v<Kind, ProgramQuery>) {
    Strings files = files_read(compiled, compiler_.toolchain());
    append(files, behind_header);
    results[0].opened = own_includes(*program, compiled, files, compiler_.toolchain());
  }
  for (size_t i = 0; i < queries.size(); ++i) {
    if (const auto* error = std::get_if<CompileError>(&outcomes[i])) results[i].error = *error;
    if (const auto* retry = std::get_if<Retry>(&outcomes[i]); retry == nullptr) {
      cache_.add(queries[i], std::move(results[i]));
    } else if (retry->limit > 0) {
      limits_[{includes, key_of(queries[i])}] = retry->limit;
      ++limits_lowered_;
    }
  }
}

}  // namespace kfeat
