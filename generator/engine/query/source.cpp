#include "engine/query/source.hpp"

#include "base/ctext/includes.hpp"
#include "base/ctext/independence.hpp"
#include "base/ctext/macro_calls.hpp"
#include "target/toolchain/warnings.hpp"

namespace kfeat {
namespace {

constexpr std::string_view kOutputLabel = "kfeat-output-";
constexpr std::string_view kCheckFunction = "__kfeat_check_";

constexpr std::string_view kUnusedFunction = "static inline __attribute__((__unused__)) void ";
constexpr std::string_view kTrapLabel = "kfeat-trap.c";

// Turns each use of the words into a call of a macro with too many arguments, which is an error.
// That also catches a use that only `##` brings about. The lines pose as a system header, so that
// the compiler does not warn of the redefinitions.
std::string traps(const Tokens& words) {
  std::string text = fmt::format("# 1 \"{}\" 3\n#define kfeat_trap()\n", kTrapLabel);
  for (const auto word : words)
    text += fmt::format("#undef {0}\n#define {0}{1} kfeat_trap(1)\n", word,
                        word == "_Pragma" ? "(text)" : "");
  return text + "# 1 \"kfeat-frame.c\"\n";
}

// All but the first two differ from one place in a file to the next.
const Tokens kLastingWords = {"_Pragma",  "extern",       "__COUNTER__",        "__FILE__",
                              "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"};

std::string label(std::string_view stem, size_t index) {
  return fmt::format("#line 1 \"{}{}.c\"\n", stem, index);
}

// The number between `stem` and `suffix`, if that is all that the name holds.
std::optional<size_t> index_in(std::string_view name, std::string_view stem,
                               std::string_view suffix) {
  if (!name.starts_with(stem) || !name.substr(stem.size()).ends_with(suffix)) return std::nullopt;
  return parse_integer(name.substr(stem.size(), name.size() - stem.size() - suffix.size()));
}

std::string include_part(const Strings& includes, SourceStyle style,
                         const ProgramQuery& program = {}) {
  const auto first = includes.begin() + static_cast<long>(style.precompiled);
  if (program.defines.empty() || style.without_defines)
    return std::string(kFrameLine) + isolated_includes({first, includes.end()});
  const auto cut = includes.begin() + static_cast<long>(program.defines_at);
  return std::string(kFrameLine) + isolated_includes({first, cut}) + program.defines +
         isolated_includes({cut, includes.end()});
}

// If a header ends inside a declaration or a block, the function fails, and not the first snippet.
std::string preamble(const Strings& includes, const Toolchain& toolchain, SourceStyle style,
                     const ProgramQuery& program = {}) {
  return include_part(includes, style, program) + std::string(kUnusedFunction) +
         "kfeat_after_includes(void) {}\n" + std::string(style.for_people ? "" : kSnippetMarker) +
         warning_pragmas(toolchain, style.for_people);
}

// An error at the end of the file, which a macro with an open bracket can cause, lies in the frame.
CompileJob with_end(std::string source, SourceStyle style) {
  if (style.for_people) return {std::move(source)};
  return {.source = source.append("\n").append(kFrameLine).append(kEndMarker), .has_markers = true};
}

// The file-scope definition from which the check's result is read.
std::string output_lines(const CheckQuery& check, size_t index) {
  const auto pointer_to = [&](std::string_view expression) {
    return fmt::format("{}__typeof__({}) *{};\n", label(kOutputLabel, index), expression,
                       type_variable(index));
  };
  switch (check.read) {
    case CheckQuery::Read::nothing:
      break;
    case CheckQuery::Read::value:
      return fmt::format(
          "{0}const unsigned long long __kfeat_value_{1}[2] __attribute__((__section__(\"{2}\"))) "
          "= "
          "{{ ({3}), ({3}) < 0 }};\n",
          label(kOutputLabel, index), index, value_section(index), check.subject);
    case CheckQuery::Read::parameters:
      return pointer_to(check.subject);
    case CheckQuery::Read::bit_field:
      // The subject is "PARENT.member". The debugging information on PARENT has the member's type.
      return pointer_to(check.subject.substr(0, check.subject.rfind('.')));
    case CheckQuery::Read::expansion:
      return fmt::format(
          "{}#define kfeat_quote(...) #__VA_ARGS__\n#define kfeat_expand(...) "
          "kfeat_quote(__VA_ARGS__)\n"
          "const char __kfeat_value_{}[] __attribute__((__section__(\"{}\"))) = "
          "kfeat_expand({});\n",
          label(kOutputLabel, index), index, value_section(index), check.subject);
  }
  return "";
}

// In a shared file, a check's function stores its condition in the object and does not assert it.
std::string check_function(const CheckQuery& check, size_t index, bool shared) {
  if (!shared || check.condition.empty()) {
    return fmt::format("{}{}{}(void) {{\n{}\n}}\n", kUnusedFunction, kCheckFunction, index,
                       text_of(check));
  }
  return fmt::format(
      "static __attribute__((__used__)) void {}{}(void) {{\n{}enum {{ kfeat_holds = {} }};\n{}"
      "static const unsigned long long kfeat_value[2] "
      "__attribute__((__used__, __section__(\"{}\"))) = {{ kfeat_holds }};\n}}\n",
      kCheckFunction, index, check.statements, check.condition, label(kOutputLabel, index),
      value_section(index));
}

// After each query of a shared file stand an enumerator, which is used at the end, and a function,
// which only file scope can hold. If the compiler's error recovery swallows one of these, or a
// macro leaves a bracket open around it, that shows as an error in the frame.
//
// The names begin with two underscores, which keeps gcc from weighing each of them as a spelling of
// every undeclared name.
SharedPart with_fence(SharedPart part, size_t index) {
  part.roll_call = fmt::format("enum {{ __kfeat_seen_{0} = __kfeat_end_{0} }};\n", index);
  part.body += fmt::format("{0}enum {{ __kfeat_end_{1} }};\n{2}__kfeat_fence_{1}(void) {{}}\n",
                           kFrameLine, index, kUnusedFunction);
  return part;
}

template <typename Kind>
std::string shared_lines(const std::vector<Kind>& queries) {
  std::set<std::string> seen;
  const auto add_new = [&](std::string& to, const Strings& more) {
    for (const auto& line : more) to += seen.insert(line).second ? line : "";
  };
  std::string leading;
  std::string bodies;
  std::string roll_call;
  std::string closing;
  for (size_t i = 0; i < queries.size(); ++i) {
    const SharedPart part = shared_part(queries[i], i);
    add_new(leading, part.leading);
    bodies += part.body;
    roll_call += part.roll_call;
    add_new(closing, part.closing);
  }
  return fmt::format("{0}{1}{2}{3}{0}{4}{5}", kFrameLine, leading, shared_traps(), bodies,
                     roll_call, closing);
}

std::string lone_lines(const CheckQuery& check) {
  const std::string body =
      check.is_empty() ? "" : label(kQueryLabel, 0) + check_function(check, 0, false);
  return fmt::format("{}{}{}", body, kFrameLine, output_lines(check, 0));
}

bool has_lasting_word(std::string_view text) {
  return std::ranges::any_of(c_tokens(text), [](auto token) { return has(kLastingWords, token); });
}

// Lines that fail unless the headers are as a `FileScope` needs them. A tag that they have not
// declared is a new type in each prototype, so the two conflict.
std::string assumptions(const FileScope& scope, size_t index) {
  std::string text = label(kOutputLabel, index);
  for (const auto* words : {&scope.names, &scope.new_tags, &scope.plain_words}) {
    for (const auto& word : *words)
      text += fmt::format("#ifdef {}\n#error a macro\n#endif\n", word);
  }
  for (const auto& name : scope.names) {
    text += fmt::format(
        "#ifdef __has_builtin\n#if __has_builtin({})\n#error a builtin\n#endif\n#endif\n", name);
  }
  for (const auto& tag : scope.old_tags)
    text += fmt::format(
        "typedef char __kfeat_{0}_{1}[__builtin_types_compatible_p(void ({2} *), void ({2} *)) ? 1 "
        ": -1];\n",
        index, words(tag)[1], tag);
  return text;
}

// Two kinds of warnings are lost when a program's names are changed: those about main, which is
// optimized in a way of its own too, and those about a macro's variable that shadows such a name.
bool warnings_need_its_names(const ProgramQuery& program, const Toolchain& toolchain) {
  const auto may_warn_of_shadows = [](const std::string& flag) {
    return contains_any(flag, {"-Wshadow", "-Werror=shadow", "-Weverything"}) ||
           flag.starts_with('@');
  };
  return has(c_tokens(program.text), "main") ||
         std::ranges::any_of(toolchain.flags, may_warn_of_shadows) ||
         std::ranges::any_of(toolchain.pack_flags, may_warn_of_shadows);
}

}  // namespace

bool may_share(const CheckQuery& check) {
  return !has_lasting_word(text_of(check));
}

// The symbols that a program needs can be read only from an object of its own.
bool may_share(const ProgramQuery& program, const Toolchain& toolchain) {
  if (more_warnings_decide(toolchain) && warnings_need_its_names(program, toolchain)) return false;
  return !program.list_symbols && !has_lasting_word(program.text) && file_scope_of(program.text);
}

SharedPart shared_part(const CheckQuery& check, size_t index) {
  if (check.is_empty()) return {};
  return with_fence({.body = label(kQueryLabel, index) + check_function(check, index, true),
                     .closing = {output_lines(check, index)}},
                    index);
}

// The program's own names are declared once more at the end, which fails if the headers have them.
SharedPart shared_part(const ProgramQuery& program, size_t index) {
  const FileScope scope = file_scope_of(program.text).value();
  SharedPart part{.body = assumptions(scope, index) + label(kQueryLabel, index) +
                          scope.with_prefix(fmt::format("{}{}_", kCheckFunction, index)) + "\n"};
  for (const auto& line : scope.module_lines) part.leading.push_back(line + "\n");
  for (const auto& name : scope.names)
    part.closing.push_back(fmt::format("enum {{ {} }};\n", name));
  for (const auto& tag : scope.new_tags)
    part.closing.push_back(fmt::format("enum {0} {{ __kfeat_tag_{0} }};\n", tag));
  return with_fence(std::move(part), index);
}

std::string shared_traps() {
  return traps(kLastingWords);
}

// It declares an array of negative size, since the oldest compilers lack _Static_assert.
std::string must_hold(std::string_view name, std::string_view condition) {
  return fmt::format("typedef char kfeat_{}[{} ? 1 : -1] __attribute__((__unused__));", name,
                     condition);
}

// Only a function has the type of what it "points to"; a variable or a typedef fails this.
std::string must_be_function(const std::string& name) {
  return must_hold(
      "is_a_function",
      fmt::format("__builtin_types_compatible_p(__typeof__({0}), __typeof__(*{0}))", name));
}

std::string text_of(const CheckQuery& check) {
  if (check.condition.empty()) return check.statements;
  return check.statements + must_hold("has_this_type", check.condition);
}

std::string text_of(const ExpansionQuery& expansion) {
  Strings placeholders;
  for (int i = 0; i < expansion.arguments; ++i)
    placeholders.push_back(fmt::format("{}{}_", kPlaceholder, i));
  return fmt::format("{}({})", expansion.macro, join(placeholders, ", "));
}

CompileJob job_for(const std::vector<CheckQuery>& checks, const Toolchain& toolchain,
                   SourceStyle style) {
  CompileJob job = with_end(preamble(checks.at(0).includes, toolchain, style) +
                                (checks.size() > 1 ? shared_lines(checks) : lone_lines(checks[0])),
                            style);
  if (std::ranges::any_of(checks, [](const auto& c) { return c.needs_dwarf(); }))
    job.flags = {"-g"};
  return job;
}

CompileJob job_for(const std::vector<ExpansionQuery>& expansions, const Toolchain& /*toolchain*/,
                   SourceStyle style) {
  CompileJob job{include_part(expansions.at(0).includes, style), Stage::preprocess};
  if (expansions.size() > 1) job.source += traps({"_Pragma"});
  for (size_t i = 0; i < expansions.size(); ++i) {
    job.source += fmt::format("{0}{1} {2}\n{1}\n", label(kQueryLabel, i), expansion_marker(i),
                              text_of(expansions[i]));
  }
  job.source.append(kFrameLine).append("kfeat_end\n");
  return job;
}

CompileJob job_for(const std::vector<ProgramQuery>& programs, const Toolchain& toolchain,
                   SourceStyle style) {
  const ProgramQuery& program = programs.at(0);
  const std::string start = preamble(program.includes, toolchain, style, program);
  if (programs.size() > 1) return with_end(start + shared_lines(programs), style);
  CompileJob job = with_end(start + label(kQueryLabel, 0) + program.text + "\n", style);
  const bool includes = !header_references(program.text).empty();
  // A compile that fails may leave no dependency file, but -H still lists what it opened.
  if (includes) job.flags = {"-H"};
  job.has_assembly = std::ranges::any_of(c_tokens(program.text), [](auto token) {
    return has(Tokens{"asm", "__asm", "__asm__"}, token);
  });
  if (!program.folder.empty()) append(job.flags, {"-iquote", program.folder});
  return job;
}

void submit_link(const LinkQuery& link, Compiler& compiler, LinkCallback done) {
  CompileJob job = job_for(std::vector<ProgramQuery>{link}, compiler.toolchain());
  std::erase(job.flags, "-H");
  submit_link({job.source, job.flags, link.link_flags, link.undefined}, compiler.toolchain(),
              compiler.context(), std::move(done));
}

Place place_of(const Diagnostic& diagnostic) {
  using Part = Place::Part;
  // An error that refers to another query, such as a conflicting declaration, comes of sharing too.
  // So may one of the optimizer, whose choices depend on the whole file, and a warning under
  // -Werror.
  const bool trapped =
      diagnostic.after_parsing || is_harmless_but_promoted(diagnostic.line) ||
      contains(diagnostic.line, "kfeat_trap") ||
      std::ranges::any_of(diagnostic.notes, [&](const std::string& file) {
        return file == kTrapLabel || (file != diagnostic.file && index_in(file, kQueryLabel, ".c"));
      });
  if (const auto index = index_in(diagnostic.file, kQueryLabel, ".c"))
    return {Part::query, *index, trapped};
  if (const auto index = index_in(diagnostic.file, kOutputLabel, ".c"))
    return {Part::output, *index, true};
  if (diagnostic.file.starts_with("kfeat-")) return {Part::frame};
  const std::string_view function = diagnostic.function;
  // gcc places an error in an object-like macro at its definition, but names the function.
  if (const auto index = index_in(function.substr(0, function.find('_', kCheckFunction.size())),
                                  kCheckFunction, ""))
    return {Part::query, *index, trapped};
  return {trapped ? Part::frame : Part::elsewhere};
}

CompileError to_error(const Diagnostic& diagnostic) {
  const Place::Part part = place_of(diagnostic).part;
  const bool own = part == Place::Part::query || part == Place::Part::output;
  const bool labelled = own && diagnostic.file.starts_with("kfeat-");
  return {labelled ? replace_all(diagnostic.line, diagnostic.file, "probe.c") : diagnostic.line,
          !own, !diagnostic.after_includes};
}

std::string value_section(size_t index) {
  return fmt::format(".kfeat.value.{}", index);
}

std::string type_variable(size_t index) {
  return fmt::format("__kfeat_type_{}", index);
}

std::string expansion_marker(size_t index) {
  return fmt::format("kfeat_expansion_{}_", index);
}

}  // namespace kfeat
