#include "matrix/reports.hpp"

#include <nlohmann/json.hpp>

#include "engine/report/markdown.hpp"
#include "engine/report/outputs.hpp"
#include "engine/report/render.hpp"
#include "engine/report/terminal.hpp"
#include "matrix/page.hpp"

namespace kfeat {
namespace {

// The reports that people skim show only the first of a build's errors.
constexpr size_t kMostErrorsShown = 10;

std::string summary(const Matrix& matrix, const Grid& grid) {
  const auto count = [&](const auto& test) {
    return static_cast<size_t>(std::ranges::count_if(matrix.cells, test));
  };
  std::string text = fmt::format("{} of {} passed; {} of {} differ", count(&Cell::passed),
                                 count_of(matrix.cells.size(), "target"), grid.differing(),
                                 count_of(grid.rows.size(), "probe"));
  if (grid.not_compared() > 0) text += fmt::format(", {} not compared", grid.not_compared());
  if (const size_t cells = count(&Cell::is_not_compared); cells > 0)
    text += fmt::format("; {} not compared with the baseline", count_of(cells, "target"));
  if (const size_t cells = count([](const Cell& cell) { return !cell.unverified.empty(); });
      cells > 0)
    text += fmt::format("; {} not verified", count_of(cells, "build"));
  if (const size_t cells = matrix.count_unsupported(); cells > 0)
    text += fmt::format("; {} unsupported", count_of(cells, "target"));
  if (matrix.checked_nothing()) text += ", so nothing was checked";
  if (!matrix.baseline_findings().empty()) text += "; not held to the baseline";
  if (matrix.shards > 1) text += fmt::format(" (shard {}/{})", matrix.shard, matrix.shards);
  return text;
}

std::string baseline_text(const Matrix& matrix) {
  Strings found = matrix.baseline_findings();
  if (found.empty()) return "";
  for (auto& line : found) line = printable(line);
  return join(found, "\n") + "\nfix: if that is meant, make this run's matrix.json the baseline";
}

Strings notes_of(const Matrix& matrix) {
  Strings notes;
  for (const auto& cell : matrix.cells) {
    for (const auto& note : cell.notes())
      notes.push_back(printable(fmt::format("{}: {}", cell.name, note)));
  }
  return notes;
}

std::vector<Strings> target_table(const Matrix& matrix, const Grid& grid) {
  std::vector<Strings> rows = {{"target", "group", "kernel", "RDMA stack", "result"}};
  for (const auto& cell : matrix.cells) {
    const auto group = grid.group_of(cell);
    rows.push_back({cell.name, group ? grid.groups[*group].label : "-", cell.report.target.release,
                    cell.stack(), cell.outcome()});
  }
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

std::string folded_list(std::string_view title, const std::string& items) {
  if (items.empty()) return "";
  return fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n", title, items);
}

std::string to_markdown(const Matrix& matrix, const Grid& grid) {
  std::string text = fmt::format("# kfeat matrix\n\n{}.\n\n{}", summary(matrix, grid),
                                 markdown_table(target_table(matrix, grid)));
  if (const std::string found = baseline_text(matrix); !found.empty())
    text += "\n## Not held to the baseline\n\n" + markdown_block(found);
  const Strings notes = notes_of(matrix);
  if (!notes.empty()) text += "\n## Notes\n\n";
  for (const auto& note : notes) text += fmt::format("- {}\n", markdown_text(note));
  if (grid.differing() > 0)
    text += "\n## Probes that differ, by group\n\n" + markdown_table(difference_table(grid));
  for (const auto& cell : matrix.cells) {
    if (!cell.passed())
      text += fmt::format("\n## {}: {}\n\n{}", markdown_text(printable(cell.name)), cell.outcome(),
                          markdown_block(printable(cell.details(kMostErrorsShown), true)));
  }
  std::string alike;
  std::string not_compared;
  for (const auto& row : grid.rows) {
    if (row.differs) continue;
    // Of the answers, only one can be other than "not asked".
    const auto answer =
        std::ranges::find_if(row.answers, [](const auto& a) { return a != Grid::kNotAsked; });
    (row.is_not_compared() ? not_compared : alike) +=
        fmt::format("- {}: {}\n", markdown_code(row.probe->name),
                    answer == row.answers.end() ? "not asked" : *answer);
  }
  return text + folded_list("The same everywhere", alike) +
         folded_list("Not compared, since some targets were not asked", not_compared);
}

}  // namespace

void remove_matrix_reports(const fs::path& output, bool keep_json) {
  for (const char* name : kMatrixReports) {
    const std::string text = try_read(output / name).value_or("");
    const bool is_ours = text.starts_with('{')
                             ? contains(text, "\"plan\":") && contains(text, "\"cells\":")
                             : text.starts_with("# kfeat matrix\n\n") ||
                                   contains_any(text, {"<title>kfeat matrix</title>",
                                                       "<testsuite name=\"kfeat matrix\""});
    if (!text.empty() && !is_ours) {
      throw bad_input(
          "{} is there already, and kfeat did not make it\nfix: choose another folder with -o",
          (output / name).string());
    }
  }
  // An upload of the folder may have dropped the marker, for which matrix.json then stood in.
  if (is_file(output / "matrix.json") && is_folder(output / "cells"))
    write_file(output / kCellsMarker, "");
  for (const std::string_view name : kMatrixReports) {
    if (keep_json && name == "matrix.json") continue;
    std::error_code error;
    if (is_file(output / name)) fs::remove(output / name, error);
    if (error) throw WriteError(output / name, error.value());
  }
}

void write_matrix_reports(const Matrix& matrix, const fs::path& output, Context& context) {
  const Grid grid(matrix);
  Strings pages = render({"kfeat/matrix.html.j2", "kfeat/junit.xml.j2"},
                         page_data(matrix, grid, summary(matrix, grid), output), context);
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
    console.print(fmt::format(
        "\n{}: {} (see {})", printable(cell.name),
        console.paint(cell.is_unsupported() ? Colour::yellow : Colour::red, cell.outcome()),
        (cell.folder() / "log.txt").string()));
    const std::string details = printable(cell.details(kMostErrorsShown), true);
    for (const auto line : lines(details)) {
      if (!line.starts_with("command: ")) console.print(fmt::format("  {}", line));
    }
  }
  if (const Strings notes = notes_of(matrix); !notes.empty())
    console.print("\n" + join(notes, "\n"));
  if (const std::string found = baseline_text(matrix); !found.empty()) console.print("\n" + found);
  console.print("\n" + summary(matrix, grid));
}

}  // namespace kfeat
