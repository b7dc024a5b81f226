#include "drift/source/probe_question.hpp"

#include "base/ctext/tokens.hpp"

namespace kfeat {
namespace {

// The first word that `type` has more often than `other` does; empty if there is none.
std::string_view word_gained(const std::string& type, const std::string& other) {
  const Tokens own = c_tokens(type);
  const Tokens others = c_tokens(other);
  for (const auto word : own) {
    if (is_identifier(word) && !is_tag_keyword(word) &&
        std::ranges::count(own, word) > std::ranges::count(others, word))
      return word;
  }
  return "";
}

std::string form_suffix(const Drift& drift) {
  if (drift.kind == DriftKind::lost_export) return "_EXPORTED";
  if (drift.kind == DriftKind::arity)
    return fmt::format("_{}ARG{}", drift.new_arity, drift.new_arity == 1 ? "" : "S");
  if (drift.kind != DriftKind::type) return "";
  if (drift.old_type.empty()) return "_TYPE";
  const auto gained = word_gained(drift.new_type, drift.old_type);
  const auto lost = word_gained(drift.old_type, drift.new_type);
  return !gained.empty() ? fmt::format("_{}", gained)
         : !lost.empty() ? fmt::format("_NO_{}", lost)
                         : "_TYPE";
}

}  // namespace

std::string upper_name(std::string text) {
  for (char& c : text) c = is_identifier_char(c) ? static_cast<char>(std::toupper(c)) : '_';
  return text;
}

std::string macro_name_for(const Drift& drift) {
  const std::string subject =
      drift.member.empty() ? drift.name : words(drift.name).back() + "_" + drift.member;
  return "HAVE_" + upper_name(subject + form_suffix(drift));
}

Question question_about(const Drift& drift) {
  const bool retyped = drift.kind == DriftKind::type;
  if (drift.entity == Subject::header) return {.kind = Kind::header, .subject = drift.name};
  if (!drift.member.empty()) {
    return {.kind = retyped ? Kind::member_signature : Kind::member,
            .subject = drift.name,
            .member = drift.member,
            .signature = retyped ? drift.new_type : ""};
  }
  if (drift.kind == DriftKind::lost_export) {
    return {.kind = Kind::exported,
            .subject = drift.after.empty() ? drift.name : drift.after.back().name,
            .gpl = !drift.needs_plain_export};
  }
  if (drift.kind == DriftKind::arity)
    return {.kind = Kind::function_args, .subject = drift.name, .args = drift.new_arity};
  if (retyped && drift.entity == Subject::function)
    return {.kind = Kind::function_signature, .subject = drift.name, .signature = drift.new_type};
  if (retyped) {
    return {.kind = Kind::code,
            .code = fmt::format("BUILD_BUG_ON(!__builtin_types_compatible_p(__typeof__({}), {}));",
                                drift.name, drift.new_type)};
  }
  if (drift.entity == Subject::variable)
    return {.kind = Kind::code, .code = fmt::format("#ifndef {0}\n(void){0};\n#endif", drift.name)};
  return {.kind = drift.entity == Subject::function ? Kind::function
                  : drift.entity == Subject::type   ? Kind::type
                                                    : Kind::constant,
          .subject = drift.name};
}

std::optional<Question> call_question_about(const Drift& drift) {
  const Tokens tokens = c_tokens(drift.new_type);
  const auto open = static_cast<size_t>(std::ranges::find(tokens, "(") - tokens.begin());
  if (drift.kind != DriftKind::type || !drift.member.empty() || open == tokens.size() ||
      closing_bracket(tokens, open) + 1 != tokens.size())
    return std::nullopt;
  Strings arguments;
  for (const Tokens& parameter : call_arguments(tokens, open)) {
    const std::string type =
        parameter.empty() ? "void" : std::string(parameter.front().begin(), parameter.back().end());
    if (type != "void" && type != "...")
      arguments.push_back(fmt::format("({}){}", type, type.ends_with('*') ? "0" : "{0}"));
  }
  const std::string result(trim(drift.new_type.substr(0, drift.new_type.find('('))));
  const std::string call = fmt::format("{}({});", drift.name, join(arguments, ", "));
  return Question{.kind = Kind::code,
                  .code = result == "void" ? call
                                           : fmt::format("{}{}result = {}", result,
                                                         result.ends_with('*') ? "" : " ", call),
                  .emit = false};
}

}  // namespace kfeat
