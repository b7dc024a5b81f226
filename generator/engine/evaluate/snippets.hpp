#pragma once

#include "engine/probe/probe.hpp"
#include "engine/query/query.hpp"

// Turns a probe into the queries that ask its question in C.
namespace kfeat {

/// The headers that come before the probe's snippet, in order.
Strings includes_of(const Probe& probe);
/// Those, the headers that its own C includes, and the one that it asks about.
Strings headers_named_by(const Probe& probe);
/// The query that decides a `code` or `source` probe.
ProgramQuery program_query(const Probe& probe);
/// The query that decides a probe whose C kfeat writes, unless its subject is a function-like
/// macro. For a kind that is not compiled, it has no statements.
CheckQuery check_query(const Probe& probe);
/// A check that needs debugging information, and nothing else.
CheckQuery debug_info_canary();
/// A check that draws a harmless warning, and whose value every sound toolchain gives.
CheckQuery passing_canary();
/// The probe as it is asked, given the yeses among the probes that it sees.
Probe with_seen_answers(Probe probe, const std::vector<const Result*>& yeses);
/// Asks with which type the probe's member, a bit-field, is declared.
CheckQuery bit_field_query(const Probe& probe);
CheckQuery same_type_query(const Strings& includes, const std::string& a, const std::string& b);
/// The queries for the declarations that a probe is about. Without `thorough`, there are none for
/// the kinds whose headers would have to be preprocessed for this alone.
std::vector<DeclarationQuery> declaration_queries(const Probe& probe, bool thorough);
/// A check to show to a person, which compiles only if the answer is yes. The engine needs none for
/// a macro, and reads a function's parameters from its type, but a person is better served by a
/// call.
CheckQuery example_check(const Probe& probe, Answer answer);

}  // namespace kfeat
