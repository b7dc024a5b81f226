#pragma once

#include "engine/evaluate/engine.hpp"

// What a cell answers for `kfeat history`: some probes, and whether the target has some C names.
namespace kfeat {

/// The name of the result that says whether a C name is exported. No probe can have such a name.
std::string export_result_name(const std::string& name);

/// Answers `names`, or all the probes if there are none. A C name gets a result of its own name,
/// which is yes if the target declares or exports it; its `value` and `define` hold the number
/// and the tokens of its `Definition`. Where Module.symvers can tell, a name that is there, or
/// whose export is asked for, also gets a result for its export. Throws `broken` if a damaged
/// header may be all that hides a name.
Report answer_names(const Strings& names, const Probes& probes, Engine& engine, Runner& runner);

}  // namespace kfeat
