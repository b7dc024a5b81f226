#include "export/script.hpp"

#include <nlohmann/json.hpp>

#include "base/support/resources.hpp"
#include "engine/report/render.hpp"
#include "export/pieces.hpp"
#include "export/plan.hpp"
#include "export/refusal.hpp"
#include "export/shell_text.hpp"
#include "export/tables.hpp"
#include "target/toolchain/flags.hpp"
#include "target/toolchain/kbuild.hpp"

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

// What the script needs in order to ask Kbuild as the engine does.
Assignments kbuild_constants() {
  Assignments constants;
  constants.text("probe_stem", kProbeStem);
  constants.list("unwanted_flags", unwanted_flag_patterns(false));
  constants.list("unwanted_flags_with_werror", unwanted_flag_patterns(true));
  constants.list("dropped_variables", outer_build_variables());
  constants.list("kbuild_variables", kbuild_variables());
  constants.list("toolchain_variables", toolchain_variables());
  constants.text("watched_flag_tests", kWatchedFlagTests);
  constants.text("flag_test_fault", kFlagTestFault);
  constants.list("core_rdma_headers", core_rdma_headers());
  return constants;
}

}  // namespace

std::string export_script(const Probes& probes, const std::string& prefix, Context& context) {
  refuse_unexportable(probes);
  const CarriedPacks packs(probes);
  packs.check(probes, context.scratch().make_folder());
  const OutputPieces outputs = cut_outputs(probes, context);
  const Json data = Json::object({{"version", KFEAT_VERSION},
                                  {"prefix", prefix},
                                  {"shell", script_parts(".sh")},
                                  {"awk", script_parts(".awk")},
                                  {"constants", with_tables(kbuild_constants().words)},
                                  {"plan", script_plan(probes, packs)},
                                  {"packs", packs.packs},
                                  {"pack_files", pack_files(packs)},
                                  {"pieces", outputs.pieces},
                                  {"table", outputs.table}});
  return render({"kfeat/kfeat-configure.j2"}, data, context).at(0);
}

}  // namespace kfeat
