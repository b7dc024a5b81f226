#include "engine/probe/kinds.hpp"

namespace kfeat {
namespace {

// The table is a switch, so that a kind without a row does not compile.
// clang-format off
KindInfo row_of(Kind kind) {
  using M = Method;
  constexpr const char* kUndeclared = "{subject}() is not declared";
  switch (kind) {
    case Kind::header: return {"header", "header", {}, M::header,
        "is <{subject}> on the include path?"};
    case Kind::function: return {"function", "function", {"args", "signature"}, M::function,
        "is {subject}() declared?", kUndeclared};
    case Kind::function_args: return {"args", "", {}, M::function,
        "does {subject}() take {arguments}?", kUndeclared};
    case Kind::function_signature: return {"signature", "", {}, M::check,
        "has {subject}() the type {signature}?", "{subject}() is not declared with this type"};
    case Kind::arity: return {"arity", "arity", {}, M::function,
        "how many parameters has {subject}()?", kUndeclared};
    case Kind::type: return {"type", "type", {"member", "signature"}, M::check,
        "is {subject} a complete type?", "{subject} is not a complete type"};
    case Kind::member: return {"member", "", {}, M::check,
        "has {subject} the member {member}?", "there is no {member} in {subject}"};
    case Kind::member_signature: return {"signature", "", {}, M::check,
        "has {subject} the member {member} of type {signature}?",
        "there is no {member} of this type in {subject}"};
    case Kind::constant: return {"constant", "constant", {}, M::check,
        "is {subject} an enumerator or a macro?", "{subject} is neither an enumerator nor a macro"};
    case Kind::value: return {"value", "value", {}, M::check,
        "what is the value of {subject}?", "{subject} is not an integer constant"};
    case Kind::exported: return {"exported", "exported", {"gpl", "namespaces"}, M::exported,
        "is {subject} exported{to_whom}?"};
    case Kind::kconfig: return {"kconfig", "kconfig", {}, M::kconfig, "is {subject} y or m?"};
    case Kind::code: return {"code", "code", {"prelude", "link", "gpl", "namespaces", "emit", "bare"},
        M::program, "does this {compile}: {code}"};
    case Kind::source: return {"source", "source", {"link", "gpl", "namespaces"}, M::program,
        "does {subject} {compile}?"};
    case Kind::all: return {"all", "all", {}, M::combination, "do all of these hold: {operands}?"};
    case Kind::any: return {"any", "any", {}, M::combination,
        "does any of these hold: {operands}?"};
    case Kind::gate: return {"gate", "gate", {}, M::gate,
        "can the chosen RDMA stack be built against?"};
    case Kind::modalias: return {"modalias", "modalias", {}, M::modalias,
        "which module drives {subject}?"};
  }
  return {};  // The number is past the last kind.
}
// clang-format on

}  // namespace

const std::vector<KindInfo>& all_kinds() {
  static const std::vector<KindInfo> rows = [] {
    std::vector<KindInfo> all;
    for (Kind kind{}; !row_of(kind).name.empty(); kind = static_cast<Kind>(all.size()))
      all.emplace_back(row_of(kind)).kind = kind;
    return all;
  }();
  return rows;
}

const KindInfo& kind_info(Kind kind) {
  return all_kinds().at(static_cast<size_t>(kind));
}

}  // namespace kfeat
