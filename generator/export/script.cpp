#include "export/script.hpp"

#include <nlohmann/json.hpp>

#include "base/support/resources.hpp"
#include "engine/report/render.hpp"
#include "export/c_text.hpp"
#include "export/jobs.hpp"
#include "export/pieces.hpp"
#include "export/refusal.hpp"

namespace kfeat {
namespace {

// The parts go to the template as data, since shell and awk have much that looks like jinja2.
Json script_parts(std::string_view suffix) {
  Json parts = Json::object();
  for (const auto& [path, content] : resources()) {
    if (path.starts_with("templates/export/") && path.ends_with(suffix))
      add_member(parts, fs::path(path).stem(), content);
  }
  return parts;
}

// Short lines keep a change to one probe readable in a diff.
Json pack_files(const CarriedPacks& packs) {
  Json files = Json::array();
  for (const auto& [name, content] : packs.files) {
    Strings parts;
    for (size_t at = 0; at < content.size();) {
      const size_t end = std::min(content.find("\n[", at), content.size() - 1) + 1;
      parts.push_back(escaped_word(content.substr(at, end - at)));
      at = end;
    }
    files.push_back(Json::object({{"name", text_word(name.native())}, {"parts", parts}}));
  }
  return files;
}

}  // namespace

std::string export_script(const Probes& probes, const std::string& prefix, Context& context) {
  refuse_unexportable(probes);
  const CarriedPacks packs(probes);
  packs.check(probes, context.scratch().make_folder());
  const ScriptPlan plan = plan_jobs(probes, packs);
  Json jobs = Json::array();
  for (const auto& job : plan.jobs)
    jobs.push_back(Json::object({{"lines", job.lines}, {"after", job.after}}));
  const OutputPieces outputs = cut_outputs(probes, context);
  const Json data = Json::object({{"version", KFEAT_VERSION},
                                  {"prefix", prefix},
                                  {"shell", script_parts(".sh")},
                                  {"awk", script_parts(".awk")},
                                  {"constants", engine_constants().words},
                                  {"policy", compiler_policy()},
                                  {"names", plan.names},
                                  {"jobs", jobs},
                                  {"packs", packs.packs},
                                  {"pack_files", pack_files(packs)},
                                  {"pieces", outputs.pieces},
                                  {"table", outputs.table}});
  return render({"kfeat/kfeat-configure.j2"}, data, context).at(0);
}

}  // namespace kfeat
