#include "matrix/matrix.hpp"

#include "drift/change.hpp"
#include "report/report_json.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"

namespace kfeat {
namespace {

size_t number_in(const Json& json, size_t otherwise) {
  const auto number = parse_integer(json.text());
  return number && *number >= 0 ? static_cast<size_t>(*number) : otherwise;
}

}  // namespace

std::string Cell::outcome() const {
  if (status == "ok") return changes.empty() ? "ok" : "changed";
  return status == "failed" ? stage + " failed" : status;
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
  return std::all_of(cells.begin(), cells.end(), [](const Cell& cell) { return cell.passed(); });
}

Json to_json(const Cell& cell) {
  Json changes = Json::array();
  for (const auto& change : cell.changes)
    changes.push(
        Json::object({{"probe", change.probe}, {"old", change.before}, {"new", change.after}}));
  Json json = Json::object({{"index", cell.index},
                            {"name", cell.name},
                            {"status", cell.status},
                            {"stage", Json::text_or_null(cell.stage)},
                            {"message", Json::text_or_null(cell.message)},
                            {"folder", cell.folder().string()},
                            {"modules", cell.modules},
                            {"changes", changes}});
  json.add("report", cell.report.results.empty() ? Json() : to_json(cell.report, true));
  return json;
}

Json to_json(const Matrix& matrix) {
  Json cells = Json::array();
  for (const auto& cell : matrix.cells) cells.push(to_json(cell));
  Json json = Json::object({{"format", 1},
                            {"plan", matrix.plan},
                            {"shard", matrix.shard},
                            {"shards", matrix.shards},
                            {"passed", matrix.passed()}});
  json.add("cells", std::move(cells));
  return json;
}

Cell cell_from_json(const Json& json, const std::string& file) {
  Cell cell{number_in(json["index"], 0), json["name"].text(), json["status"].text(),
            json["stage"].text(), json["message"].text()};
  if (!has(Strings{"ok", "failed", "broken"}, cell.status))
    throw bad_input("{}: the cell '{}' has no known status", file, cell.name);
  if (const Json report = json["report"]; report.is_object())
    cell.report = report_from_json(report, file);
  cell.modules = json["modules"].texts();
  for (const auto& change : json["changes"].items())
    cell.changes.push_back({change["probe"].text(), change["old"].text(), change["new"].text()});
  return cell;
}

Matrix read_matrix(const fs::path& path) {
  constexpr size_t kMaxBytes = size_t{512} << 20;
  const fs::path file = is_folder(path) ? path / "matrix.json" : path;
  const Json json = Json::parse(read_input(file, kMaxBytes), file);
  if (json["plan"].text().empty() || json["format"].text() != "1")
    throw bad_input("{} is not a matrix.json of format 1", file.string());
  Matrix matrix{json["plan"].text(), number_in(json["shard"], 1), number_in(json["shards"], 1)};
  if (matrix.shard < 1 || matrix.shard > matrix.shards)
    throw bad_input("{}: there is no shard {}/{}", file.string(), matrix.shard, matrix.shards);
  for (const auto& cell : json["cells"].items()) matrix.cells.push_back(cell_from_json(cell, file));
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
