#include "matrix/matrix.hpp"

#include <nlohmann/json.hpp>

#include "drift/change.hpp"
#include "report/report_json.hpp"
#include "support/hash.hpp"

namespace kfeat {
namespace {

size_t number_in(const Json& json, const char* name, size_t otherwise) {
  const auto number = parse_integer(text_at(json, name));
  return number && *number >= 0 ? static_cast<size_t>(*number) : otherwise;
}

}  // namespace

std::string_view status_name(CellStatus status) {
  if (status == CellStatus::ok) return "ok";
  return status == CellStatus::failed ? "failed" : "broken";
}

std::string Cell::outcome() const {
  if (status == CellStatus::ok) return changes.empty() ? "ok" : "changed";
  return status == CellStatus::failed ? stage + " failed" : "broken";
}

std::string Cell::details() const {
  Strings parts;
  if (!message.empty()) parts.push_back(message);
  for (const auto& change : changes)
    parts.push_back(
        fmt::format("{}: {} in the baseline, now {}", change.probe, change.before, change.after));
  return join(parts, "\n");
}

fs::path Cell::folder() const {
  std::string safe = name.substr(0, 100);
  for (char& c : safe) c = is_identifier_char(c) || contains("+-.", {&c, 1}) ? c : '_';
  if (!safe.empty() && (safe[0] == '.' || safe[0] == '-')) safe[0] = '_';
  return fs::path("cells") /
         (safe == name && !name.empty() ? safe : safe + "-" + digest(name).substr(0, 8));
}

bool Matrix::passed() const {
  return std::ranges::all_of(cells, [](const Cell& cell) { return cell.passed(); });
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
                            {"changes", changes}});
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
                            {"passed", matrix.passed()}});
  add_member(json, "cells", std::move(cells));
  return json;
}

Cell cell_from_json(const Json& json, const std::string& file) {
  Cell cell{number_in(json, "index", 0), text_at(json, "name"), CellStatus::ok,
            text_at(json, "stage"), text_at(json, "message")};
  for (const CellStatus status : {CellStatus::failed, CellStatus::broken}) {
    if (text_at(json, "status") == status_name(status)) cell.status = status;
  }
  if (text_at(json, "status") != status_name(cell.status))
    throw bad_input("{}: the cell '{}' has no known status", file, cell.name);
  if (const Json& report = member(json, "report"); report.is_object())
    cell.report = report_from_json(report, file);
  cell.modules = texts_at(json, "modules");
  for (const auto& change : member(json, "changes"))
    cell.changes.push_back(
        {text_at(change, "probe"), text_at(change, "old"), text_at(change, "new")});
  return cell;
}

Matrix read_matrix(const fs::path& path) {
  constexpr size_t kMaxBytes = size_t{512} << 20;
  const fs::path file = is_folder(path) ? path / "matrix.json" : path;
  const Json json = parse_json(read_input(file, kMaxBytes), file);
  if (text_at(json, "plan").empty() || text_at(json, "format") != "1")
    throw bad_input("{} is not a matrix.json of format 1", file.string());
  Matrix matrix{text_at(json, "plan"), number_in(json, "shard", 1), number_in(json, "shards", 1)};
  if (matrix.shard < 1 || matrix.shard > matrix.shards)
    throw bad_input("{}: there is no shard {}/{}", file.string(), matrix.shard, matrix.shards);
  for (const auto& cell : member(json, "cells")) matrix.cells.push_back(cell_from_json(cell, file));
  return matrix;
}

Strings apply_baseline(Matrix& matrix, const Matrix& baseline) {
  std::map<std::string_view, const Cell*> known;
  for (const auto& cell : baseline.cells) known[cell.name] = &cell;
  Strings unknown;
  for (auto& cell : matrix.cells) {
    cell.changes.clear();
    if (!known.contains(cell.name)) {
      unknown.push_back(cell.name);
      continue;
    }
    for (const auto& [before, after] :
         compare_reports(known.at(cell.name)->report, cell.report).probes) {
      cell.changes.push_back({before.name, before.shown(), after.shown()});
    }
  }
  return unknown;
}

}  // namespace kfeat
