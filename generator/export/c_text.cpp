#include "export/c_text.hpp"

#include "base/ctext/includes.hpp"
#include "base/ctext/macro_calls.hpp"
#include "engine/evaluate/evaluator.hpp"
#include "engine/query/source.hpp"
#include "target/toolchain/flags.hpp"
#include "target/toolchain/warnings.hpp"
#include "target/trees/import_rules.hpp"

namespace kfeat {
namespace {

// With `werror`, no pragmas stand between the marker and the body.
template <typename Kind>
std::string source_without_pragmas(const Kind& query) {
  return job_for(std::vector{query}, Toolchain{.werror = true}).source;
}

// Removes the text up to the end of `mark`, and gives what stood before the mark.
std::string take_until(std::string& text, std::string_view mark) {
  const size_t at = text.find(mark);
  if (at == std::string::npos)
    throw broken("a probe's file lacks '{}', which is a bug in kfeat", trim(mark));
  std::string taken = text.substr(0, at);
  text.erase(0, at + mark.size());
  return taken;
}

std::string after_marker(std::string source) {
  take_until(source, kSnippetMarker);
  return source;
}

// The parts around the first includes, the `#define` lines and the later includes.
void add_head(Assignments& constants) {
  const ProgramQuery program{
      .includes = {"first", "later"}, .defines = "#define kfeat_defines\n", .defines_at = 1};
  std::string source = source_without_pragmas(program);
  constants.code("head_start", take_until(source, include_lines({"first"})));
  constants.code("head_middle", take_until(source, program.defines));
  constants.code("head_resumed", take_until(source, include_lines({"later"})));
  constants.code("head_end", take_until(source, kSnippetMarker));
}

std::string policy_for(const Toolchain& toolchain) {
  return fmt::format("own_flags={} pragmas={}", text_word(join(diagnostic_flags(toolchain), " ")),
                     escaped_word(warning_pragmas(toolchain, false)));
}

}  // namespace

std::string body_of(const CheckQuery& check) {
  return after_marker(source_without_pragmas(check));
}

std::string body_of(const ProgramQuery& program) {
  return after_marker(source_without_pragmas(ProgramQuery{.text = program.text}));
}

std::string body_of(const ExpansionQuery& expansion) {
  return source_without_pragmas(ExpansionQuery{{}, expansion.macro, expansion.arguments});
}

Assignments engine_constants() {
  Assignments constants;
  add_head(constants);
  constants.code("snippet_marker", kSnippetMarker);
  constants.code("control_body", body_of(CheckQuery()));
  constants.code("parameters_body", body_of(parameters_query({}, kSubjectMark)));
  constants.code("declared_body", body_of(CheckQuery{{}, fmt::format("(void){};", kSubjectMark)}));
  constants.code("failing_body", body_of(ProgramQuery{{}, kDecidingWarningProgram}));
  constants.text("value_section", value_section(0));
  constants.text("type_variable", type_variable(0));
  constants.text("expansion_marker", expansion_marker(0));
  constants.text("placeholder", kPlaceholder);
  constants.text("probe_stem", kProbeStem);
  constants.text("deciding_tags", join(deciding_warning_tags(), "|"));
  constants.text("deciding_phrases", join(deciding_warning_phrases(), "|"));
  constants.list("unwanted_flags", unwanted_flag_patterns(false));
  constants.list("unwanted_flags_with_werror", unwanted_flag_patterns(true));
  constants.list("dropped_variables", outer_build_variables());
  constants.list("kbuild_variables", kbuild_variables());
  constants.list("toolchain_variables", toolchain_variables());
  constants.text("watched_flag_tests", kWatchedFlagTests);
  constants.text("flag_test_fault", kFlagTestFault);
  constants.text("landmark_exports", kLandmarkExports);
  constants.list("core_rdma_headers", core_rdma_headers());
  constants.list("c_keywords", c_keywords());
  constants.text("supplied_symbols", kSuppliedSymbols);
  return constants;
}

// The engine is asked about every version, and a line is written wherever its answer changes.
Strings compiler_policy() {
  constexpr int kMajors = 50;
  constexpr int kMinors = 10;
  Strings policy;
  for (const bool clang : {false, true}) {
    for (const bool werror : {false, true}) {
      std::string last;
      for (int step = 0; step < kMajors * kMinors; ++step) {
        const Toolchain toolchain{
            .clang = clang, .major = step / kMinors, .minor = step % kMinors, .werror = werror};
        if (policy_for(toolchain) == last) continue;
        last = policy_for(toolchain);
        policy.push_back(
            fmt::format("if compiler_is {} {} {}; then {}; fi", clang ? "clang" : "gcc",
                        toolchain.major * 100 + toolchain.minor, werror ? "y" : "''", last));
      }
    }
  }
  return policy;
}

}  // namespace kfeat
