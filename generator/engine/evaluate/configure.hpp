#pragma once

#include "engine/evaluate/engine.hpp"
#include "engine/report/outputs.hpp"

namespace kfeat {

struct ConfigureRequest {
  TargetOptions target;
  Probes probes;
  std::string prefix;
  std::vector<UserTemplate> templates;
  fs::path output;
  EngineOptions engine;
};

struct Configured {
  std::unique_ptr<Target> target;
  Strings written;  ///< The outputs whose content changed.
};

/// What `kfeat configure` and a cell of a matrix both do: open the target, answer the probes, check
/// the answers and write the outputs. `answered` is given the report before the checks, which throw
/// if a required probe said no or a macro conflicts with the OFED's.
Configured configure(const ConfigureRequest& request, Context& context,
                     const std::function<void(const Report&)>& answered);

}  // namespace kfeat
