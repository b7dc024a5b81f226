#include "matrix/matrix.hpp"

#include <nlohmann/json.hpp>

#include "base/support/hash.hpp"
#include "engine/report/report_json.hpp"
#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

size_t number_in(const Json& json, const char* name, size_t otherwise) {
  const auto number = parse_integer(text_at(json, name));
  return number && *number >= 0 ? static_cast<size_t>(*number) : otherwise;
}

Json read_saved_json(const fs::path& file) {
  constexpr size_t kMaxBytes = size_t{512} << 20;
  return parse_json(read_input(file, kMaxBytes), file);
}

Matrix matrix_from_json(const Json& json, const fs::path& file) {
  if (text_at(json, "plan").empty() || text_at(json, "format") != "1")
    throw bad_input("{} is not a matrix.json of format 1", file.string());
  Matrix matrix{text_at(json, "plan"), number_in(json, "shard", 1), number_in(json, "shards", 1)};
  if (matrix.shard < 1 || matrix.shard > matrix.shards)
    throw bad_input("{}: there is no shard {}/{}", file.string(), matrix.shard, matrix.shards);
  for (const auto& cell : member(json, "cells")) matrix.cells.push_back(cell_from_json(cell, file));
  matrix.vanished = texts_at(json, "vanished");
  matrix.maybe_vanished = texts_at(json, "maybe_vanished");
  return matrix;
}

}  // namespace

std::string_view status_name(CellStatus status) {
  if (status == CellStatus::ok) return "ok";
  if (status == CellStatus::unsupported) return "unsupported";
  return status == CellStatus::failed ? "failed" : "broken";
}

std::string Cell::outcome() const {
  if (status == CellStatus::failed) return stage + " failed";
  if (status != CellStatus::ok) return std::string(status_name(status));
  return fmt::format("{}{}{}", changes.empty() ? "ok" : "changed",
                     unverified.empty() ? "" : ", not verified",
                     is_not_compared() ? ", not compared" : "");
}

std::string Cell::details(size_t most_errors) const {
  Strings parts;
  if (!message.empty()) parts.push_back(message);
  for (const auto& change : changes)
    parts.push_back(
        fmt::format("{}: {} in the baseline, now {}", change.probe, change.before, change.after));
  Strings further = errors;
  std::erase_if(further, [&](const std::string& error) { return message.ends_with(error); });
  if (further.size() > most_errors) {
    further.resize(most_errors + 1);
    further.back() = fmt::format("... junit.xml and the log have all {} errors", errors.size());
  }
  append(parts, further);
  return join(parts, "\n");
}

Strings Cell::notes() const {
  Strings found;
  if (!unverified.empty()) found.push_back(unverified);
  if (!baseline || is_unsupported()) return found;
  if (is_not_compared()) {
    found.emplace_back(report.results.empty() ? "not compared, since it has no answers"
                       : baseline->cell.empty()
                           ? "not compared, since the baseline has no cell for it"
                           : "not compared, since the baseline's cell answered none of its probes");
    return found;
  }
  if (baseline->cell != name) found.push_back("compared with the baseline's " + baseline->cell);
  if (!baseline->not_compared.empty()) {
    found.push_back(count_of(baseline->not_compared.size(), "probe") +
                    " not compared with the baseline, for want of Module.symvers");
  }
  return found;
}

std::string Cell::stack() const {
  if (report.results.empty()) return "";
  if (report.target.stack != StackKind::external)
    return std::string(stack_name(report.target.stack));
  return std::string(trim("OFED " + report.target.stack_version));
}

fs::path Cell::folder() const {
  std::string safe = name.substr(0, 100);
  for (char& c : safe) c = is_identifier_char(c) || contains("+-.", {&c, 1}) ? c : '_';
  if (!safe.empty() && (safe[0] == '.' || safe[0] == '-')) safe[0] = '_';
  return fs::path("cells") /
         (safe == name && !name.empty() ? safe : safe + "-" + digest(name).substr(0, 8));
}

Strings Matrix::baseline_findings() const {
  Strings found;
  for (const auto& name : vanished)
    found.push_back(fmt::format("the baseline's target {} has vanished from the matrix", name));
  for (const auto& cell : cells) {
    if (cell.baseline && cell.baseline->disjoint)
      found.push_back(cell.name + " has no answered probe in common with the baseline");
    if (cell.baseline && cell.baseline->lost)
      found.push_back(cell.name + " has answers in the baseline, and is now unsupported");
  }
  const auto not_compared =
      static_cast<size_t>(std::ranges::count_if(cells, &Cell::is_not_compared));
  if (found.empty() && not_compared > 0 && not_compared + count_unsupported() == cells.size())
    found.emplace_back("no answer was compared with the baseline");
  return found;
}

size_t Matrix::count_unsupported() const {
  return static_cast<size_t>(std::ranges::count_if(cells, &Cell::is_unsupported));
}

bool Matrix::checked_nothing() const {
  return shards == 1 && !cells.empty() && count_unsupported() == cells.size();
}

bool Matrix::passed() const {
  const auto is_fine = [](const Cell& cell) { return cell.passed() || cell.is_unsupported(); };
  return std::ranges::all_of(cells, is_fine) && !checked_nothing() && baseline_findings().empty();
}

std::vector<const Cell*> Matrix::by_version() const {
  std::vector<VersionKey> keys;
  for (const auto& cell : cells) {
    const TargetInfo& target = cell.report.target;
    keys.push_back(
        {target.release.empty() ? cell.name : target.release, target.stack_version, cell.name});
  }
  std::vector<const Cell*> sorted;
  for (const size_t i : version_order(keys)) sorted.push_back(&cells[i]);
  return sorted;
}

Json to_json(const Cell& cell) {
  Json changes = Json::array();
  for (const auto& change : cell.changes)
    changes.push_back(
        Json::object({{"probe", change.probe}, {"old", change.before}, {"new", change.after}}));
  Json json = Json::object({{"index", cell.index},
                            {"name", cell.name},
                            {"status", status_name(cell.status)},
                            {"stage", text_or_null(cell.stage)},
                            {"message", text_or_null(cell.message)},
                            {"folder", cell.folder().string()},
                            {"modules", cell.modules},
                            {"unverified", text_or_null(cell.unverified)},
                            {"errors", cell.errors},
                            {"changes", changes}});
  if (const auto& match = cell.baseline) {
    add_member(json, "baseline",
               Json::object({{"cell", text_or_null(match->cell)},
                             {"compared", match->compared},
                             {"not_compared", match->not_compared},
                             {"disjoint", match->disjoint},
                             {"lost", match->lost}}));
  }
  add_member(json, "report", cell.report.results.empty() ? Json() : to_json(cell.report, true));
  return json;
}

Json to_json(const Matrix& matrix) {
  Json cells = Json::array();
  for (const auto& cell : matrix.cells) cells.push_back(to_json(cell));
  Json json = Json::object({{"format", 1},
                            {"plan", matrix.plan},
                            {"shard", matrix.shard},
                            {"shards", matrix.shards},
                            {"passed", matrix.passed()},
                            {"unsupported", matrix.count_unsupported()}});
  if (std::ranges::any_of(matrix.cells, [](const Cell& cell) { return cell.baseline.has_value(); }))
    add_member(json, "not_compared", std::ranges::count_if(matrix.cells, &Cell::is_not_compared));
  if (!matrix.vanished.empty()) add_member(json, "vanished", matrix.vanished);
  if (!matrix.maybe_vanished.empty()) add_member(json, "maybe_vanished", matrix.maybe_vanished);
  add_member(json, "cells", std::move(cells));
  return json;
}

Cell cell_from_json(const Json& json, const std::string& file) {
  Cell cell{number_in(json, "index", 0), text_at(json, "name"), CellStatus::ok,
            text_at(json, "stage"), text_at(json, "message")};
  for (const CellStatus status :
       {CellStatus::failed, CellStatus::broken, CellStatus::unsupported}) {
    if (text_at(json, "status") == status_name(status)) cell.status = status;
  }
  if (text_at(json, "status") != status_name(cell.status))
    throw bad_input("{}: the cell '{}' has no known status", file, cell.name);
  if (const Json& report = member(json, "report"); report.is_object())
    cell.report = report_from_json(report, file);
  cell.modules = texts_at(json, "modules");
  cell.unverified = text_at(json, "unverified");
  cell.errors = texts_at(json, "errors");
  if (const Json& match = member(json, "baseline"); match.is_object()) {
    cell.baseline = BaselineMatch{text_at(match, "cell"), number_in(match, "compared", 0),
                                  texts_at(match, "not_compared"),
                                  member(match, "disjoint") == true, member(match, "lost") == true};
  }
  for (const auto& change : member(json, "changes"))
    cell.changes.push_back(
        {text_at(change, "probe"), text_at(change, "old"), text_at(change, "new")});
  return cell;
}

Matrix read_matrix(const fs::path& path) {
  const fs::path file = is_folder(path) ? path / "matrix.json" : path;
  return matrix_from_json(read_saved_json(file), file);
}

std::vector<Cell> read_saved_cells(const fs::path& file) {
  const Json json = read_saved_json(file);
  if (member(json, "cells").is_array()) return matrix_from_json(json, file).cells;
  return {{.report = report_from_json(json, file)}};
}

}  // namespace kfeat
