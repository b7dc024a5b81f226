#include "engine/query/preprocessed_source.hpp"

#include "engine/query/source.hpp"
#include "target/toolchain/warnings.hpp"

namespace kfeat {
namespace {

// The text as a preprocessed file may have it: no macros, and line markers for #line.
void append_preprocessed(std::string& to, std::string_view text) {
  using Kind = OutputLine::Kind;
  for (const auto line : lines(text)) {
    if (line.starts_with("#line ")) {
      to.append("#").append(line.substr(line.find(' ')));
    } else if (const auto kind = read_output_line(line).kind;
               kind != Kind::define && kind != Kind::undef) {
      to.append(line);
    }
    to += '\n';
  }
}

// The kernel makes `inline` a macro, which only adds attributes to the functions around the checks.
bool may_use_macro(std::string_view source, const HeaderSummary& summary) {
  return std::ranges::any_of(lines(source), [&](std::string_view line) {
    return !line.starts_with('#') && std::ranges::any_of(c_tokens(line), [&](auto token) {
      return token != "inline" && summary.ever_defines(token);
    });
  });
}

}  // namespace

std::optional<CompileJob> job_on_preprocessed(const std::vector<CheckQuery>& checks,
                                              const PreprocessedHeaders& headers,
                                              const Toolchain& toolchain) {
  // A name that the headers mention is nearly always the function, so few such files fail.
  const auto asks_for_function = [](const CheckQuery& check) {
    return check.is_empty() ||
           (check.expected.role == ExpectedDeclaration::Role::function && check.condition.empty());
  };
  // Some warnings are not given in preprocessed text.
  if (more_warnings_decide(toolchain) || !headers.summary ||
      !headers.summary->matches_real_compile() || !std::ranges::all_of(checks, asks_for_function))
    return std::nullopt;
  CompileJob job = job_for(checks, toolchain, {.precompiled = checks[0].includes.size()});
  if (may_use_macro(job.source, *headers.summary)) return std::nullopt;
  const std::string own_source = std::exchange(job.source, {});
  append_preprocessed(job.source, read_file(headers.text));
  append_preprocessed(job.source, own_source);
  job.preprocessed = true;
  return job;
}

}  // namespace kfeat
