#include "probe/probe.hpp"

#include <fmt/core.h>

#include <array>

namespace kfeat {
namespace {

std::string list_of(const std::vector<Condition>& conditions) {
  Strings names;
  for (const auto& condition : conditions) names.push_back(condition.spelling());
  return join(names, ", ");
}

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

}  // namespace

bool needs_kernel(const Probes& probes) {
  return std::any_of(probes.begin(), probes.end(), [](const Probe& probe) {
    return !probe.user && probe.kind != Kind::all && probe.kind != Kind::any;
  });
}

std::string_view kind_name(Kind kind) {
  constexpr std::array kNames = {"header",   "function", "args",      "signature", "arity",
                                 "type",     "member",   "signature", "constant",  "value",
                                 "exported", "kconfig",  "code",      "source",    "all",
                                 "any",      "gate",     "modalias"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string describe(const Question& q) {
  const char* compile = q.link ? "compile and link" : "compile";
  switch (q.kind) {
    case Kind::header:
      return fmt::format("is <{}> on the include path?", q.subject);
    case Kind::function:
      return fmt::format("is {}() declared?", q.subject);
    case Kind::function_args:
      return fmt::format("does {}() take {}?", q.subject,
                         count_of(static_cast<size_t>(q.args), "argument"));
    case Kind::function_signature:
      return fmt::format("has {}() the type {}?", q.subject, q.signature);
    case Kind::arity:
      return fmt::format("how many parameters has {}()?", q.subject);
    case Kind::type:
      return fmt::format("is {} a complete type?", q.subject);
    case Kind::member:
      return fmt::format("has {} the member {}?", q.subject, q.member);
    case Kind::member_signature:
      return fmt::format("has {} the member {} of type {}?", q.subject, q.member, q.signature);
    case Kind::constant:
      return fmt::format("is {} an enumerator or a macro?", q.subject);
    case Kind::value:
      return fmt::format("what is the value of {}?", q.subject);
    case Kind::exported:
      return fmt::format("is {} exported{}?", q.subject, q.gpl ? "" : " to non-GPL modules");
    case Kind::kconfig:
      return fmt::format("is {} y or m?", q.subject);
    case Kind::code:
      return fmt::format("does this {}: {}", compile, excerpt(q.code.empty() ? q.prelude : q.code));
    case Kind::source:
      return fmt::format("does {} {}?", q.subject, compile);
    case Kind::all:
      return fmt::format("do all of these hold: {}?", list_of(q.operands));
    case Kind::any:
      return fmt::format("does any of these hold: {}?", list_of(q.operands));
    case Kind::modalias:
      return fmt::format("which module drives {}?", q.subject);
    case Kind::gate:
      return "can the chosen RDMA stack be built against?";
  }
  return "";
}

}  // namespace kfeat
