#include "matrix/page.hpp"

#include <nlohmann/json.hpp>

#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

// Most texts recur from target to target, so the page holds each once and refers to it by number.
class Texts {
 public:
  Json operator()(const std::string& text) {
    const auto [entry, added] = numbers_.emplace(text, all.size());
    if (added) all.push_back(text);
    return entry->second;
  }
  Strings all;

 private:
  std::map<std::string, size_t> numbers_;
};

// For each row: the reason and the diagnostic, then each declaration's file, line, origin and text.
Json evidence(const Cell& cell, const Grid& grid, Texts& texts) {
  std::map<std::string_view, const Result*> by_name;
  for (const auto& result : cell.report.results) by_name[result.name] = &result;
  Json rows = Json::array();
  for (const auto& row : grid.rows) {
    Json fields = Json::array();
    if (const auto found = by_name.find(row.probe->name); found != by_name.end()) {
      fields.push_back(texts(found->second->reason));
      fields.push_back(texts(found->second->diagnostic));
      for (const auto& entry : found->second->declarations) {
        for (const Json& field : {texts(entry.file), Json(entry.line),
                                  texts(std::string(origin_name(entry.origin))), texts(entry.text)})
          fields.push_back(field);
      }
    }
    rows.push_back(std::move(fields));
  }
  return rows;
}

// Targets of one distribution that follow each other in version order and answer alike. A group
// has two columns if a later target answers as an earlier one did, so that each distribution reads
// from old to new.
struct Column {
  std::string distribution;
  size_t group = 0;
  std::vector<size_t> cells;
};

size_t position_in(const Matrix& matrix, const Cell* cell) {
  return static_cast<size_t>(cell - matrix.cells.data());
}

std::vector<Column> columns_of(const Matrix& matrix, const Grid& grid) {
  std::map<std::string, std::vector<const Cell*>> by_distribution;
  for (const Cell* cell : matrix.by_version()) {
    const std::string name = distribution_of(cell->report.target.release);
    by_distribution[name.empty() ? "other" : name].push_back(cell);
  }
  std::vector<Column> columns;
  for (const auto& [name, cells] : by_distribution) {
    for (const Cell* cell : cells) {
      const auto group = grid.group_of(*cell);
      if (!group) continue;
      if (columns.empty() || columns.back().group != *group || columns.back().distribution != name)
        columns.push_back({name, *group});
      columns.back().cells.push_back(position_in(matrix, cell));
    }
  }
  return columns;
}

// The parts between which a narrow column may break the name: 4.18.0- 553.5.1 .el8_10 .x86_64.
Strings name_parts(const std::string& name) {
  Strings parts = {""};
  for (size_t i = 0; i < name.size(); ++i) {
    const bool before_word = name[i] == '.' && !is_digit(name[i + 1]);
    if (i > 0 && (before_word || name[i] == '+' || name[i - 1] == '-')) parts.emplace_back();
    parts.back() += name[i];
  }
  return parts;
}

Json cell_data(const Cell& cell, const fs::path& output) {
  // A matrix.json that was merged without its folder has neither logs nor times.
  const fs::path log = cell.folder() / "log.txt";
  const std::string seconds = try_read(output / cell.folder() / kSecondsFile).value_or("");
  return Json::object({{"name", cell.name},
                       {"log", is_file(output / log) ? log.string() : ""},
                       {"seconds", trim(seconds)},
                       {"name_parts", name_parts(cell.name)},
                       {"release", cell.report.target.release},
                       {"stack", cell.stack()},
                       {"status", status_name(cell.status)},
                       {"outcome", cell.outcome()},
                       {"passed", cell.passed()},
                       {"not_compared", cell.is_not_compared()},
                       {"unverified", !cell.unverified.empty()},
                       {"details", cell.details()},
                       {"notes", cell.notes()}});
}

Json row_data(const Grid::Row& row, const std::vector<Column>& columns) {
  Strings answers;
  std::vector<size_t> changes;  // The columns whose distribution last answered otherwise.
  std::string previous;
  std::string distribution;
  for (const auto& column : columns) {
    if (std::exchange(distribution, column.distribution) != column.distribution) previous.clear();
    const std::string& answer = answers.emplace_back(row.answers[column.group]);
    if (answer == Grid::kNotAsked) continue;
    if (!previous.empty() && answer != previous) changes.push_back(answers.size() - 1);
    previous = answer;
  }
  return Json::object({{"name", row.probe->name},
                       {"doc", row.probe->doc},
                       {"question", row.probe->question},
                       {"differs", row.differs},
                       {"answers", answers},
                       {"changes", changes}});
}

}  // namespace

Json page_data(const Matrix& matrix, const Grid& grid, const std::string& summary,
               const fs::path& output) {
  Texts texts;
  Json cells = Json::array();
  Json proofs = Json::array();
  for (const auto& cell : matrix.cells) {
    cells.push_back(cell_data(cell, output));
    proofs.push_back(evidence(cell, grid, texts));
  }
  Json by_version = Json::array();
  for (const Cell* cell : matrix.by_version()) by_version.push_back(position_in(matrix, cell));
  const std::vector<Column> columns = columns_of(matrix, grid);
  Json heads = Json::array();
  for (const auto& column : columns) {
    heads.push_back(Json::object({{"label", grid.groups[column.group].label},
                                  {"distribution", column.distribution},
                                  {"cells", column.cells}}));
  }
  Json rows = Json::array();
  for (const auto& row : grid.rows) rows.push_back(row_data(row, columns));
  Json data = Json::object({{"summary", summary},
                            {"baseline_findings", matrix.baseline_findings()},
                            {"checked_nothing", matrix.checked_nothing()},
                            {"cells", cells},
                            {"by_version", by_version},
                            {"columns", heads},
                            {"rows", rows},
                            {"texts", texts.all}});
  add_member(data, "evidence", std::move(proofs));
  return data;
}

}  // namespace kfeat
