#pragma once

#include "engine/query.hpp"
#include "probe/probe.hpp"

// The C that asks each kind of question.
namespace kfeat {

/// The stem of the arguments that stand in for real ones in a macro's expansion.
constexpr std::string_view kPlaceholder = "kfeat_argument_";

/// The headers that come before the probe's snippet, in order.
Strings includes_of(const Probe& probe);
/// The snippet that decides the probe, where no function-like macro does. For every kind that is
/// compiled.
Query main_query(const Probe& probe);
Query includes_query(const Strings& includes);
/// Is `name` a function, and with which parameters?
Query parameters_query(const Strings& includes, const std::string& name);
/// With which type is the probe's member, a bit-field, declared?
Query bit_field_query(const Probe& probe);
Query same_type_query(const Strings& includes, const std::string& a, const std::string& b);
Query expansion_query(const Strings& includes, const std::string& name, int arguments);

/// The headers that C text names in `#include <...>` lines.
Strings named_includes(std::string_view text);

}  // namespace kfeat
