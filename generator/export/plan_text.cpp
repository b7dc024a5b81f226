#include "export/plan_text.hpp"

#include "base/ctext/includes.hpp"
#include "base/ctext/macro_calls.hpp"
#include "engine/evaluate/snippets.hpp"
#include "engine/evaluate/steps.hpp"
#include "engine/query/source.hpp"
#include "export/shell_text.hpp"
#include "target/toolchain/flags.hpp"
#include "target/toolchain/warnings.hpp"
#include "target/trees/import_rules.hpp"

namespace kfeat {
namespace {

// The script puts a query's position in its file in place of this number.
constexpr size_t kIndexMark = 7654321098;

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

template <typename Kind>
PlanLine marked_query(const Kind& query, bool shares, const char* read) {
  std::string alone = source_without_pragmas(query);
  take_until(alone, kSnippetMarker);
  PlanLine line("query");
  line.add("alone", alone).add("read", read).flag("marked", true);
  if (!shares || contains(alone, std::to_string(kIndexMark))) return line;
  const SharedPart part = shared_part(query, kIndexMark);
  // A form feed parts the lines that several queries may have in common.
  return line.add("leading", join(part.leading, "\f"))
      .add("body", part.body)
      .add("roll_call", part.roll_call)
      .add("closing", join(part.closing, "\f"));
}

PlanLine constants() {
  const ProgramQuery program{
      .includes = {"first", "later"}, .defines = "#define kfeat_defines\n", .defines_at = 1};
  std::string source = source_without_pragmas(program);
  PlanLine line("constants");
  // The parts around the first includes, the `#define` lines and the later includes.
  line.add("head_start", take_until(source, include_lines({"first"})));
  line.add("head_middle", take_until(source, program.defines));
  line.add("head_resumed", take_until(source, include_lines({"later"})));
  line.add("head_end", take_until(source, "\n") + "\n");
  return line.add("before_snippet", take_until(source, kSnippetMarker).append(kSnippetMarker))
      .add("end_marker", kEndMarker)
      .add("frame_line", kFrameLine)
      .add("traps", shared_traps())
      .add("index_mark", std::to_string(kIndexMark))
      .add("subject_mark", kSubjectMark)
      .add("value_section", value_section(kIndexMark))
      .add("type_variable", type_variable(kIndexMark))
      .add("expansion_marker", expansion_marker(0))
      .add("placeholder", kPlaceholder)
      .add("canary_value", passing_canary().subject)
      .add("deciding_tags", join(deciding_warning_tags(), "|"))
      .add("deciding_phrases", join(deciding_warning_phrases(), "|"))
      .add("fault_phrases", join(fault_phrases(), "|"))
      .add("damage_phrases", join(damage_phrases(), "|"))
      .list("c_keywords", c_keywords())
      .add("supplied_symbols", kSuppliedSymbols)
      .add("landmark_exports", kLandmarkExports);
}

// The engine is asked about every version, and a line is written wherever its answer changes.
void add_policies(Strings& lines) {
  constexpr int kMajors = 50;
  constexpr int kMinors = 10;
  for (const bool clang : {false, true}) {
    for (const bool werror : {false, true}) {
      std::string last;
      for (int step = 0; step < kMajors * kMinors; ++step) {
        const Toolchain toolchain{
            .clang = clang, .major = step / kMinors, .minor = step % kMinors, .werror = werror};
        PlanLine line("policy");
        line.list("flags", diagnostic_flags(toolchain))
            .add("pragmas", warning_pragmas(toolchain, false));
        if (std::exchange(last, line.text) == line.text) continue;
        line.flag("clang", clang).flag("werror", werror);
        lines.push_back(
            line.add("since", std::to_string(toolchain.major * 100 + toolchain.minor)).text);
      }
    }
  }
}

}  // namespace

PlanLine& PlanLine::add(std::string_view key, std::string_view value) {
  if (!value.empty()) text += fmt::format("\t{}={}", key, escaped(value));
  return *this;
}

PlanLine query_line(const CheckQuery& check) {
  constexpr std::array kReads = {"", "value", "parameters", "member_type", ""};
  const bool shares =
      may_share(check) && !check.is_empty() && check.read != CheckQuery::Read::bit_field;
  PlanLine line = marked_query(check, shares, kReads.at(static_cast<size_t>(check.read)));
  if (check.read == CheckQuery::Read::bit_field)
    line.add("member", split(check.subject, '.').back());
  return line.flag("has_condition", !check.condition.empty());
}

PlanLine query_line(const ProgramQuery& program, const Toolchain& toolchain) {
  const ProgramQuery body{.text = program.text, .list_symbols = program.list_symbols};
  Strings references;
  for (const auto& reference : header_references(program.text))
    append_new(references, fs::path(reference.name).lexically_normal());
  return marked_query(body, may_share(body, toolchain), program.list_symbols ? "undefined" : "")
      .flag("is_program", true)
      .flag("has_assembly", job_for(std::vector{body}, toolchain).has_assembly)
      .list("references", references);
}

PlanLine query_line(const ExpansionQuery& expansion) {
  return PlanLine("query")
      .add("alone", source_without_pragmas(expansion))
      .add("read", "expansion")
      .add("stage", "-E");
}

Strings fixed_plan_lines() {
  // -dM lists macros in no order, so only many of them show that the whole list is there.
  std::string end_macros;
  for (int i = 0; i < 64; ++i)
    end_macros += fmt::format("#define kfeat_listed_{0}\n#ifdef kfeat_listed_{0}\n#endif\n", i);
  const auto preprocessed = [](const char* read, const std::string& text, const char* flags) {
    return PlanLine("query")
        .add("alone", text)
        .add("read", read)
        .add("stage", "-E")
        .add("flags", flags);
  };
  Strings lines = {constants().text};
  for (auto [name, line] : {
           std::pair("control", query_line(CheckQuery())),
           {"parameters", query_line(parameters_query({}, kSubjectMark))},
           {"declared",
            marked_query(CheckQuery{{}, fmt::format("(void){};", kSubjectMark)}, false, "")},
           {"debug_info", marked_query(debug_info_canary(), false, "parameters")},
           {"passing", marked_query(passing_canary(), false, "value")},
           {"failing", marked_query(ProgramQuery{{}, kDecidingWarningProgram}, false, "")},
           {"macros", preprocessed("macros", end_macros, "-dM")},
           {"pragmas", preprocessed("pragmas", "kfeat_end\n", "")},
           {"silenced", PlanLine("query").add("read", "undeclared").add("flags", "-undef")},
           {"precompile", PlanLine("query").add("read", "header").add("flags", "-x c-header")},
       }) {
    lines.push_back(line.add("id", name).text);
  }
  add_policies(lines);
  return lines;
}

}  // namespace kfeat
