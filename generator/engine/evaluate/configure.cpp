#include "engine/evaluate/configure.hpp"

#include "engine/report/ofed_macro_conflicts.hpp"

namespace kfeat {

Configured configure(const ConfigureRequest& request, Context& context,
                     const std::function<void(const Report&)>& answered) {
  OutputMaker outputs(request.templates, context);
  auto target = std::make_unique<Target>(request.target, context);
  Report report = Engine(*target, request.engine, context).run(request.probes);
  report.prefix = request.prefix;
  answered(report);
  if (const std::string trouble = target->has_kernel() ? target->unusable_tool() : "";
      !trouble.empty())
    context.console.notice(trouble + "\nthe answers hold, but no module can be built here");
  report.check_required();
  if (const auto& ofed = target->stack().ofed)
    check_ofed_macro_conflicts(report, *ofed, context.console);
  return {std::move(target), write_outputs(request.output, outputs.make(report), context)};
}

}  // namespace kfeat
