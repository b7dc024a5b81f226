#include "query/reference_scheduler.hpp"

#include "ctext/includes.hpp"
#include "query/declarations.hpp"
#include "query/results.hpp"
#include "query/source.hpp"

namespace kfeat {

const QueryResult* ReferenceScheduler::request(Query query) {
  const Key key(includes_of(query), key_of(query));
  if (const auto found = results_.find(key); found != results_.end()) return &found->second;
  wanted_[key.first].emplace(key.second, std::move(query));
  return nullptr;
}

void ReferenceScheduler::add(const Query& query, QueryResult result) {
  results_.emplace(Key(includes_of(query), key_of(query)), std::move(result));
}

void ReferenceScheduler::look_for_header(const HeaderQuery& query) {
  const auto finish = [this, query](const Compiled& compiled) {
    const Diagnostics& said = compiled.diagnostics;
    const bool absent =
        has(said.missing, query.name) && contains(said.errors.at(0).file, kProbeStem);
    add(query, HeaderQuery::Result{!absent});
  };
  compiler_.submit({include_lines({query.name}), Stage::preprocess}, finish);
}

// With one query in the file, any error is its own. So is a warning outside the target's headers.
template <typename Kind>
void ReferenceScheduler::compile_alone(const Kind& query, const fs::path& own_folder) {
  const Toolchain& toolchain = compiler_.toolchain();
  const auto finish = [=, this, &toolchain](const Compiled& compiled) {
    typename Kind::Result result;
    for (const auto& error : compiled.diagnostics.errors) {
      if (error.warning && to_error(error).in_header && !is_within(error.file, own_folder))
        continue;
      result.error = to_error(error);
      break;
    }
    if (!result.error) result = read_results(std::vector{query}, compiled.output).at(0);
    if constexpr (std::is_same_v<Kind, ProgramQuery>)
      result.opened = own_includes(query, compiled, files_read(compiled, toolchain), toolchain);
    add(query, result);
  };
  compiler_.submit(job_for(std::vector{query}, toolchain), finish);
}

// These queries only read the preprocessed includes, so one run serves them all. `make_reader`
// takes that text, and returns a function from a query to its result.
template <typename Kind, typename Reader>
void ReferenceScheduler::preprocess(const std::vector<Kind>& queries, const char* option,
                                    Reader make_reader) {
  if (queries.empty()) return;
  const auto finish = [=, this](const Compiled& compiled) {
    const auto error = preprocessing_error(compiled);
    const auto read = make_reader(error ? "" : read_preprocessed(compiled));
    for (const auto& query : queries)
      add(query, error ? typename Kind::Result{error} : read(query));
  };
  compiler_.submit(preprocessing_job(queries[0].includes, option), finish);
}

void ReferenceScheduler::start_round() {
  for (const auto& [includes, queries] : std::exchange(wanted_, {})) {
    std::vector<MacroQuery> macros;
    std::vector<RdmaFilesQuery> files;
    std::vector<DeclarationQuery> declarations;
    const Overloaded start{[&](const HeaderQuery& query) { look_for_header(query); },
                           [&](const MacroQuery& query) { macros.push_back(query); },
                           [&](const RdmaFilesQuery& query) { files.push_back(query); },
                           [&](const DeclarationQuery& query) { declarations.push_back(query); },
                           [&](const ExpansionQuery& query) { compile_alone(query); },
                           [&](const CheckQuery& query) { compile_alone(query); },
                           [&](const ProgramQuery& query) { compile_alone(query, query.folder); },
                           [&](const LinkQuery& query) {
                             submit_link(query, compiler_,
                                         [this, query](const LinkResult& r) { add(query, r); });
                           }};
    for (const auto& entry : queries) std::visit(start, entry.second);

    preprocess(macros, "-dM", [](const std::string& text) {
      return [table = MacroTable(text)](const MacroQuery& query) {
        return MacroQuery::Result{.arity = table.arity(query.name)};
      };
    });
    preprocess(files, "-dD", [](const std::string& text) {
      return [found = rdma_files_in(text)](const RdmaFilesQuery& /*query*/) {
        return RdmaFilesQuery::Result{.files = found};
      };
    });
    preprocess(declarations, "-dD", [this](std::string text) {
      const auto index = std::make_shared<HeaderIndex>(std::move(text));
      const auto quoter = std::make_shared<Quoter>(*index, compiler_.toolchain());
      return [index, quoter](const DeclarationQuery& query) {
        return DeclarationQuery::Result{.declarations = quoter->look_up(query.name, query.member)};
      };
    });
  }
}

}  // namespace kfeat
