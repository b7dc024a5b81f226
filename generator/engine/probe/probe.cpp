#include "engine/probe/probe.hpp"

namespace kfeat {
namespace {

std::string excerpt(std::string_view code) {
  constexpr size_t kWidth = 72;
  Strings shown;
  size_t size = 0;
  for (const auto& word : words(code)) {
    size += word.size() + 1;
    if (size > kWidth) return join(shown, " ") + " ...";
    shown.push_back(word);
  }
  return join(shown, " ");
}

std::string fill_in(std::string_view pattern, const Question& q) {
  return fmt::format(fmt::runtime(pattern), fmt::arg("subject", q.subject),
                     fmt::arg("member", q.member), fmt::arg("signature", q.signature),
                     fmt::arg("arguments", count_of(static_cast<size_t>(q.args), "argument")),
                     fmt::arg("compile", q.link ? "compile and link" : "compile"),
                     fmt::arg("to_whom", q.gpl ? "" : " to non-GPL modules"),
                     fmt::arg("code", excerpt(q.code.empty() ? q.prelude : q.code)),
                     fmt::arg("operands", join(spellings(q.operands), ", ")));
}

}  // namespace

Strings spellings(const std::vector<Condition>& conditions) {
  Strings names;
  for (const auto& condition : conditions) names.push_back(condition.spelling());
  return names;
}

Strings Question::depends_on() const {
  Strings names;
  for (const auto* list : {&requirements, &operands}) {
    for (const auto& condition : *list) names.push_back(condition.name);
  }
  append(names, sees);
  return names;
}

bool needs_kernel(const Probes& probes) {
  return std::ranges::any_of(probes, [](const Probe& probe) {
    return !probe.user && probe.method() != Method::combination;
  });
}

std::string describe(const Question& question) {
  return (question.negated ? "the opposite of: " : "") +
         fill_in(kind_info(question.kind).question, question);
}

Strings describe_keys(const Question& question) {
  Strings keys;
  if (question.werror)
    keys.emplace_back(question.adds_werror ? "werror = true" : "werror = \"kernel\"");
  if (question.own_stack) keys.emplace_back("stack = \"kernel\"");
  if (question.namespaces)
    keys.push_back("namespaces = [" + join(*question.namespaces, ", ") + "]");
  if (question.bare) keys.emplace_back("bare = true");
  if (!question.emit) keys.emplace_back("emit = false");
  if (!question.cflags.empty()) keys.push_back("cflags = " + join(question.cflags, " "));
  if (question.header_errors_are_no) keys.emplace_back("header-errors = \"no\"");
  if (!question.sees.empty()) keys.push_back("sees = " + join(question.sees, ", "));
  if (question.negated) keys.emplace_back("not = true");
  if (question.is_private) keys.emplace_back("private = true");
  return keys;
}

std::string describe_no(const Question& question) {
  return fill_in(kind_info(question.kind).no, question);
}

}  // namespace kfeat
