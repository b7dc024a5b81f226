#include "engine/query/file_compiler.hpp"

#include "base/ctext/includes.hpp"
#include "base/ctext/independence.hpp"
#include "engine/query/attribution.hpp"
#include "engine/query/batching.hpp"
#include "engine/query/prediction.hpp"
#include "engine/query/preprocessed_source.hpp"
#include "engine/query/results.hpp"
#include "engine/query/source.hpp"
#include "target/compile/object_output.hpp"
#include "target/toolchain/warnings.hpp"

namespace kfeat {
namespace {

template <typename Kind>
std::vector<std::vector<Kind>> divide(const std::vector<Kind>& queries,
                                      const std::vector<BatchItem>& items, size_t cores) {
  std::vector<std::vector<Kind>> files;
  for (const auto& positions : divide_into_files(items, cores)) {
    files.emplace_back().reserve(positions.size());
    for (const size_t at : positions) files.back().push_back(queries[at]);
  }
  return files;
}

// A shared file is usually parsed twice: once with its failures, and once without.
double expected_parses(const std::vector<ProgramQuery>& file) {
  return file.size() > 1 ? 2 : 1;
}

// Whether the error may come of the other names that the program's own have in a shared file.
bool blames_renaming(const CompileError& error, const ProgramQuery& program) {
  const FileScope scope = file_scope_of(program.text).value();
  const auto named = [&](const std::string& name) {
    return contains_any(error.message, {"'" + name + "'", " " + name + "'"});
  };
  return contains(error.message, "__kfeat_") || std::ranges::any_of(scope.names, named) ||
         std::ranges::any_of(scope.new_tags, named);
}

bool has_foreign_code(const fs::path& object) {
  return std::ranges::any_of(ObjectOutput(object).functions_and_variables(),
                             [](const std::string& name) { return !contains(name, "kfeat_"); });
}

}  // namespace

size_t FileCompiler::limit_of(const Query& query) const {
  if (limits_.empty()) return 0;
  const auto found = limits_.find({includes_of(query), key_of(query)});
  return found == limits_.end() ? 0 : found->second;
}

template <typename Kind>
void FileCompiler::limit_files(const std::vector<Kind>& queries, size_t limit) {
  for (const auto& query : queries) limits_[{query.includes, key_of(query)}] = limit;
  ++replans_;
}

void FileCompiler::add(const std::vector<CheckQuery>& checks, size_t cores,
                       const HeaderIndex* index) {
  std::vector<BatchItem> items;
  items.reserve(checks.size());
  for (const auto& check : checks) {
    items.push_back({may_share(check) ? limit_of(check) : 1,
                     index != nullptr && cores > 1 && predict_failure(check.expected, *index)});
  }
  for (auto& file : divide(checks, items, cores)) {
    HeaderUser user{file[0].includes, 1, std::ranges::any_of(file, &CheckQuery::needs_dwarf)};
    user.start = [this, file = std::move(file)](const Precompiled* header) {
      start_checks(file, header);
    };
    users_.push_back(std::move(user));
  }
}

void FileCompiler::start_checks(const std::vector<CheckQuery>& checks, const Precompiled* header) {
  const auto from_headers = [=, this] { start_file(checks, header, {}); };
  const PreprocessedHeaders* headers = headers_.find(checks[0].includes);
  if (header == nullptr || headers == nullptr || headers->base != header ||
      cache_.may_poison_names(checks[0].includes))
    return from_headers();
  const auto job = job_on_preprocessed(checks, *headers, compiler_.toolchain());
  if (!job) return from_headers();
  // The preprocessor's run has told the cache which files were read.
  const auto finish = [=, this](const Compiled& compiled) {
    if (!compiled.succeeded || !compiled.diagnostics.errors.empty()) return from_headers();
    auto results = read_results(checks, compiled.output);
    for (size_t i = 0; i < checks.size(); ++i) cache_.add(checks[i], std::move(results[i]));
  };
  compiler_.submit(*job, finish, from_headers);
}

void FileCompiler::add(const std::vector<ExpansionQuery>& expansions) {
  std::vector<BatchItem> items;
  items.reserve(expansions.size());
  for (const auto& expansion : expansions)
    items.push_back({more_warnings_decide(compiler_.toolchain()) ? 1 : limit_of(expansion)});
  for (const auto& file : divide(expansions, items, 1)) start_file(file, nullptr, {});
}

void FileCompiler::add(const std::vector<ProgramQuery>& programs, size_t cores) {
  // Programs share a file only if they agree in the #define lines that must stay.
  std::map<std::optional<std::pair<std::string, size_t>>, std::vector<ProgramQuery>> by_defines;
  for (const auto& program : programs)
    by_defines[can_drop_defines(program)
                   ? std::nullopt
                   : std::optional(std::pair(program.defines, program.defines_at))]
        .push_back(program);
  for (const auto& [defines, alike] : by_defines) {
    std::vector<BatchItem> items;
    items.reserve(alike.size());
    for (const auto& program : alike)
      items.push_back({may_share(program, compiler_.toolchain()) ? limit_of(program) : 1});
    for (auto& file : divide(alike, items, cores)) {
      if (!defines) {
        files_without_defines_.push_back(std::move(file));
        continue;
      }
      HeaderUser user{file[0].includes, expected_parses(file)};
      if (!file[0].defines.empty()) user.includes.resize(file[0].defines_at);
      user.start = [this, file = std::move(file)](const Precompiled* header) {
        start_file(file, header, {});
      };
      users_.push_back(std::move(user));
    }
  }
}

// The compile itself then proves that nothing uses the macros, since their names are poisoned in
// it. That does not reach into the macros of the command line, which are defined earlier.
bool FileCompiler::can_drop_defines(const ProgramQuery& program) const {
  if (!program.defines.starts_with('#') || more_warnings_decide(compiler_.toolchain()))
    return false;
  const Tokens tokens = c_tokens(program.text);
  const std::string flags = join(compiler_.flags(), " ");
  return std::ranges::none_of(defined_names(program.defines), [&](const std::string& name) {
    return used_names_.contains(name) || has(tokens, name) || name.starts_with("__") ||
           contains(flags, name);
  });
}

void FileCompiler::start() {
  precompiler_.prepare(std::exchange(users_, {}));
  if (!files_without_defines_.empty()) start_without_defines();
}

void FileCompiler::keep_only_for(const std::set<Strings>& lists) {
  precompiler_.keep_only_for(lists);
  // Only the last of these is ever used again.
  for (auto& poisoned : poisoned_precompilers_)
    poisoned.keep_only_for(&poisoned == &poisoned_precompilers_.back() ? lists
                                                                       : std::set<Strings>());
}

// One precompiled header serves them all, if it is built with all their names poisoned.
void FileCompiler::start_without_defines() {
  std::set<std::string> names;
  for (const auto& file : files_without_defines_) {
    for (const auto& program : file) {
      for (auto& name : defined_names(program.defines)) names.insert(std::move(name));
    }
  }
  const auto serves = [&](const Precompiler& earlier) {
    return std::ranges::includes(earlier.unused_names(), names) &&
           std::ranges::none_of(earlier.unused_names(), [&](const std::string& name) {
             return used_names_.contains(name);
           });
  };
  if (poisoned_precompilers_.empty() || !serves(poisoned_precompilers_.back()))
    poisoned_precompilers_.emplace_back(compiler_, Strings(names.begin(), names.end()));
  Precompiler& precompiler = poisoned_precompilers_.back();
  std::vector<HeaderUser> users;
  for (auto& file : std::exchange(files_without_defines_, {})) {
    HeaderUser& user = users.emplace_back(HeaderUser{file[0].includes, expected_parses(file)});
    user.start = [this, &precompiler, file = std::move(file)](const Precompiled* header) {
      start_file(file, header, precompiler.unused_names());
    };
  }
  precompiler.prepare(std::move(users));
}

// gcc names the poisoned word that it met. clang does not, so then any of them may be it.
bool FileCompiler::learn_used_names(const Diagnostics& said, const Strings& unused_names) {
  bool learnt = false;
  for (const auto& error : said.errors) {
    if (unused_names.empty() || !contains(error.line, " poisoned")) continue;
    const auto quoted = std::ranges::find_if(unused_names, [&](const std::string& name) {
      return contains_any(error.line, {'"' + name + '"', "'" + name + "'"});
    });
    used_names_.insert(quoted == unused_names.end() ? unused_names.begin() : quoted,
                       quoted == unused_names.end() ? quoted : quoted + 1);
    learnt = true;
  }
  replans_ += learnt ? 1 : 0;
  return learnt;
}

template <typename Kind>
void FileCompiler::start_file(const std::vector<Kind>& queries, const Precompiled* header,
                              const Strings& unused_names, const std::function<void()>& then) {
  CompileJob job = job_for(queries, compiler_.toolchain(),
                           {.precompiled = header != nullptr ? header->includes.size() : 0,
                            .without_defines = !unused_names.empty()});
  job.unused_names = unused_names;
  // A fault may come of what is shared, so it is thrown only from a compile that shares nothing.
  std::function<void()> on_fault;
  if (header != nullptr) {
    job.precompiled = header->path;
    on_fault = [=, this] { start_file(queries, nullptr, unused_names, then); };
  } else if (std::is_same_v<Kind, ProgramQuery> && queries.size() > 1) {
    on_fault = [=, this] { limit_files(queries, 1); };
  }
  const auto finish = [=, this](const Compiled& compiled) {
    if (!learn_used_names(compiled.diagnostics, unused_names))
      finish_file(queries, compiled, header);
    if (then) then();
  };
  compiler_.submit(job, finish, on_fault);
}

// A query may use a static function of the headers, and so spare its neighbours the warning that
// this is unused. The results of a clean file hold if the includes compile without any query too.
template <typename Kind, typename Control>
void FileCompiler::record_after(const Control& control, const std::vector<Kind>& queries,
                                const std::vector<typename Kind::Result>& results,
                                const Precompiled* header) {
  const auto record = [=, this] {
    if (std::get<typename Control::Result>(*cache_.find(control)).error)
      return limit_files(queries, 1);
    for (size_t i = 0; i < queries.size(); ++i) cache_.add(queries[i], results[i]);
  };
  if (cache_.find(control) != nullptr) return record();
  start_file(std::vector{control}, header, {}, record);
}

template <typename Kind>
void FileCompiler::finish_file(const std::vector<Kind>& queries, const Compiled& compiled,
                               const Precompiled* header) {
  constexpr bool kPrograms = std::is_same_v<Kind, ProgramQuery>;
  const Strings& includes = queries[0].includes;
  const Toolchain& toolchain = compiler_.toolchain();
  const ProgramQuery* lone = nullptr;
  if constexpr (kPrograms) lone = queries.size() == 1 ? queries.data() : nullptr;
  cache_.add_compile(includes, compiled, header, lone);

  auto outcomes = attribute_errors(
      queries.size(), compiled.diagnostics,
      lone != nullptr ? target_headers_opened(*lone, compiled.diagnostics, toolchain) : Strings());
  const bool passed = std::holds_alternative<Passed>(outcomes[0]);
  // The optimizer may have kept a header's function for its several callers. Inlined into one, it
  // can fail a check that it makes of constant arguments. A header's variable is a constant too,
  // until a neighbour writes to it.
  if (kPrograms && passed && lone == nullptr && has_foreign_code(compiled.output))
    return limit_files(queries, (queries.size() + 1) / 2);
  auto results = passed ? read_results(queries, compiled.output)
                        : std::vector<typename Kind::Result>(queries.size());
  const bool strict = more_warnings_decide(toolchain);
  if (strict && passed && queries.size() > 1) {
    if constexpr (kPrograms) {
      if (const ProgramQuery& any = queries[0]; !any.defines.empty())
        return record_after(
            ProgramQuery{
                .includes = includes, .defines = any.defines, .defines_at = any.defines_at},
            queries, results, header);
    }
    return record_after(CheckQuery{includes}, queries, results, header);
  }
  if constexpr (kPrograms) {
    if (lone != nullptr && !lone->folder.empty()) {
      Strings files = files_read(compiled, toolchain);
      if (header != nullptr) append(files, header->dependencies);
      results[0].opened = own_includes(*lone, compiled, files, toolchain);
    }
    // The includes have compiled, which spares them a control of their own.
    if (passed && !strict && queries[0].defines.empty())
      cache_.add(CheckQuery{includes}, CheckQuery::Result());
  }
  for (size_t i = 0; i < queries.size(); ++i) {
    if (const auto* error = std::get_if<CompileError>(&outcomes[i])) results[i].error = *error;
    if constexpr (kPrograms) {
      if (lone == nullptr && results[i].error && blames_renaming(*results[i].error, queries[i]))
        outcomes[i] = Retry{1};
    }
    if (const auto* retry = std::get_if<Retry>(&outcomes[i]); retry == nullptr) {
      cache_.add(queries[i], std::move(results[i]));
    } else if (retry->limit > 0) {
      limit_files(std::vector{queries[i]}, retry->limit);
    }
  }
}

}  // namespace kfeat
