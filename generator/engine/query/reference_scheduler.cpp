#include "engine/query/reference_scheduler.hpp"

#include "base/ctext/includes.hpp"
#include "engine/query/declarations.hpp"
#include "engine/query/results.hpp"
#include "engine/query/source.hpp"
#include "target/compile/header_scans.hpp"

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
void ReferenceScheduler::compile_alone(const Kind& query) {
  const auto finish = [=, this](const Compiled& compiled) {
    [[maybe_unused]] const Toolchain& toolchain = compiler_.toolchain();
    typename Kind::Result result;
    Strings theirs;
    if constexpr (std::is_same_v<Kind, ProgramQuery>)
      theirs = target_headers_opened(query, compiled.diagnostics, toolchain);
    for (const auto& error : compiled.diagnostics.errors) {
      if (error.warning && (!error.after_includes || has(theirs, error.file))) continue;
      result.error = to_error(error);
      break;
    }
    if (!result.error) result = read_results(std::vector{query}, compiled.output).at(0);
    if constexpr (std::is_same_v<Kind, ProgramQuery>)
      result.opened = own_includes(query, compiled, files_read(compiled, toolchain), toolchain);
    add(query, result);
  };
  compiler_.submit(job_for(std::vector{query}, compiler_.toolchain()), finish);
}

// These queries only read the preprocessed includes, so one run serves them all.
void ReferenceScheduler::read_headers(const Strings& includes, const HeaderQueries& queries) {
  preprocess_headers(includes, compiler_, [=, this](const Compiled& compiled, std::string text) {
    const auto error = preprocessing_error(compiled);
    for (const auto& query : queries.files)
      add(query, RdmaFilesQuery::Result{error, rdma_files_in(text)});
    if (!queries.macros.empty()) {
      const bool by_compiling = std::ranges::any_of(
          lines(text), [](auto line) { return changes_predefined_macros(read_output_line(line)); });
      list_final_macros(includes, by_compiling, compiler_,
                        [=, this](const Compiled& listed, const MacroTable& table) {
                          for (const auto& query : queries.macros)
                            add(query, MacroQuery::Result{preprocessing_error(listed),
                                                          table.arity(query.name), by_compiling});
                        });
    }
    const HeaderIndex index(std::move(text));
    Quoter quoter(index, compiler_.toolchain());
    for (const auto& query : queries.declarations)
      add(query, DeclarationQuery::Result{error, quoter.look_up(query.name, query.member)});
  });
}

void ReferenceScheduler::start_round() {
  for (const auto& [includes, queries] : std::exchange(wanted_, {})) {
    HeaderQueries reading;
    const Overloaded start{
        [&](const HeaderQuery& query) { look_for_header(query); },
        [&](const MacroQuery& query) { reading.macros.push_back(query); },
        [&](const RdmaFilesQuery& query) { reading.files.push_back(query); },
        [&](const DeclarationQuery& query) { reading.declarations.push_back(query); },
        [&](const SilencedCallsQuery& query) {
          find_silenced_calls(query.includes, compiler_, [this, query](Strings names) {
            add(query, SilencedCallsQuery::Result{std::move(names)});
          });
        },
        [&](const ExpansionQuery& query) { compile_alone(query); },
        [&](const CheckQuery& query) { compile_alone(query); },
        [&](const ProgramQuery& query) { compile_alone(query); },
        [&](const LinkQuery& query) {
          submit_link(query, compiler_, [this, query](const LinkResult& r, const auto& /*inputs*/) {
            add(query, r);
          });
        }};
    for (const auto& entry : queries) std::visit(start, entry.second);

    if (reading.macros.size() + reading.files.size() + reading.declarations.size() > 0)
      read_headers(includes, reading);
  }
}

}  // namespace kfeat
