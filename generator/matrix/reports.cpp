#include "matrix/reports.hpp"

#include <nlohmann/json.hpp>

#include "matrix/grid.hpp"
#include "report/markdown.hpp"
#include "report/outputs.hpp"
#include "report/render.hpp"
#include "report/terminal.hpp"

namespace kfeat {
namespace {

std::string summary(const Matrix& matrix, const Grid& grid) {
  const auto passed =
      std::ranges::count_if(matrix.cells, [](const Cell& cell) { return cell.passed(); });
  return fmt::format(
      "{} of {} passed; {} of {} differ{}", passed, count_of(matrix.cells.size(), "target"),
      grid.differing(), count_of(grid.rows.size(), "probe"),
      matrix.shards > 1 ? fmt::format(" (shard {}/{})", matrix.shard, matrix.shards) : "");
}

std::string stack_of(const Cell& cell) {
  const TargetInfo& target = cell.report.target;
  if (cell.report.results.empty()) return "";
  return target.stack == StackKind::external ? std::string(trim("OFED " + target.stack_version))
                                             : std::string(stack_name(target.stack));
}

std::vector<Strings> target_table(const Matrix& matrix, const Grid& grid) {
  std::vector<Strings> rows = {{"target", "group", "kernel", "RDMA stack", "result"}};
  for (const auto& cell : matrix.cells)
    rows.push_back({cell.name, grid.label_of(cell), cell.report.target.release, stack_of(cell),
                    cell.outcome()});
  return rows;
}

std::vector<Strings> difference_table(const Grid& grid) {
  std::vector<Strings> rows = {{"probe"}};
  for (const auto& group : grid.groups) rows[0].push_back(group.label);
  for (const auto& row : grid.rows) {
    if (row.differs) append(rows.emplace_back(Strings{row.probe->name}), row.answers);
  }
  return rows;
}

std::string markdown_table(const std::vector<Strings>& rows) {
  std::string text;
  for (const auto& row : rows) {
    for (const auto& field : row) text += "| " + markdown_text(printable(field)) + " ";
    text += &row == rows.data() ? "|\n|" + join(Strings(row.size(), "---|"), "") + "\n" : "|\n";
  }
  return text;
}

std::string to_markdown(const Matrix& matrix, const Grid& grid) {
  std::string text = fmt::format("# kfeat matrix\n\n{}.\n\n{}", summary(matrix, grid),
                                 markdown_table(target_table(matrix, grid)));
  if (grid.differing() > 0)
    text += "\n## Probes that differ, by group\n\n" + markdown_table(difference_table(grid));
  for (const auto& cell : matrix.cells) {
    if (!cell.passed())
      text += fmt::format("\n## {}: {}\n\n{}", markdown_text(printable(cell.name)), cell.outcome(),
                          markdown_block(printable(cell.details(), true)));
  }
  Strings alike;
  for (const auto& row : grid.rows) {
    if (!row.differs)
      alike.push_back(fmt::format("- {}: {}\n", markdown_code(row.probe->name), row.answers[0]));
  }
  if (!alike.empty())
    text += fmt::format("\n<details><summary>The same everywhere</summary>\n\n{}\n</details>\n",
                        join(alike, ""));
  return text;
}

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

Json page_data(const Matrix& matrix, const Grid& grid) {
  Texts texts;
  Json cells = Json::array();
  Json proofs = Json::array();
  for (const auto& cell : matrix.cells) {
    cells.push_back(Json::object({{"name", cell.name},
                                  {"group", grid.label_of(cell)},
                                  {"release", cell.report.target.release},
                                  {"stack", stack_of(cell)},
                                  {"status", status_name(cell.status)},
                                  {"outcome", cell.outcome()},
                                  {"passed", cell.passed()},
                                  {"details", cell.details()}}));
    proofs.push_back(evidence(cell, grid, texts));
  }
  Json groups = Json::array();
  for (const auto& group : grid.groups) {
    Json members = Json::array();
    for (const Cell* cell : group.cells)
      members.push_back(static_cast<size_t>(cell - matrix.cells.data()));
    groups.push_back(Json::object({{"label", group.label}, {"cells", members}}));
  }
  Json rows = Json::array();
  for (const auto& row : grid.rows) {
    rows.push_back(Json::object({{"name", row.probe->name},
                                 {"doc", row.probe->doc},
                                 {"question", row.probe->question},
                                 {"differs", row.differs},
                                 {"answers", row.answers}}));
  }
  Json data = Json::object({{"summary", summary(matrix, grid)},
                            {"cells", cells},
                            {"groups", groups},
                            {"rows", rows},
                            {"texts", texts.all}});
  add_member(data, "evidence", std::move(proofs));
  return data;
}

}  // namespace

void write_matrix_reports(const Matrix& matrix, const fs::path& output, Context& context) {
  const Grid grid(matrix);
  Strings pages =
      render({"kfeat/matrix.html.j2", "kfeat/junit.xml.j2"}, page_data(matrix, grid), context);
  std::vector<OutputFile> files;
  files.push_back({"matrix.html", std::move(pages.at(0))});
  files.push_back({"junit.xml", std::move(pages.at(1))});
  files.push_back({"matrix.md", to_markdown(matrix, grid)});
  files.push_back({"matrix.json", dump(to_json(matrix), 1) + "\n"});
  write_outputs(output, files, context);
}

void print_matrix(const Matrix& matrix, Console& console) {
  const Grid grid(matrix);
  auto targets = target_table(matrix, grid);
  for (auto& row : targets) {
    for (auto& field : row) field = printable(field);
  }
  print_table(targets, console);
  if (grid.differing() > 0) {
    console.print();
    print_table(difference_table(grid), console);
  }
  for (const auto& cell : matrix.cells) {
    if (cell.passed()) continue;
    console.print(fmt::format("\n{}: {} (see {})", printable(cell.name),
                              console.paint(Colour::red, cell.outcome()),
                              (cell.folder() / "log.txt").string()));
    const std::string details = printable(cell.details(), true);
    for (const auto line : lines(details)) {
      if (!line.starts_with("command: ")) console.print(fmt::format("  {}", line));
    }
  }
  console.print("\n" + summary(matrix, grid));
}

}  // namespace kfeat
