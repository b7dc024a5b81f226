#include "engine/report/terminal.hpp"

#include "base/process/shell.hpp"

namespace kfeat {

Colour colour_of(Answer answer) {
  if (answer == Answer::skipped) return Colour::dim;
  return answer == Answer::yes ? Colour::green : Colour::yellow;
}

void print_target(const TargetInfo& target, Console& console) {
  if (!target.user_compiler.empty()) console.print("user space  " + target.user_compiler);
  if (target.release.empty()) return;
  console.print(fmt::format("kernel      {} in {}", console.paint(Colour::bold, target.release),
                            target.objects));
  for (const auto& [name, version] : target.packages)
    console.print(fmt::format("package     {} {}", name, version));
  console.print(fmt::format("RDMA stack  {}", target.describe_stack()));
  console.print(fmt::format("compiler    {}", target.compiler));
  Strings variables;
  for (const auto& [name, value] : target.make)
    variables.push_back(fmt::format("{}={}", name, value));
  if (!variables.empty()) console.print("build with  " + shell_join(variables));
}

void print_answers(const Report& report, Console& console) {
  if (std::ranges::any_of(report.results, &Result::is_private))
    return print_answers(report.shown(), console);
  print_target(report.target, console);
  size_t width = 0;
  for (const auto& result : report.results) width = std::max(width, result.name.size());
  Strings out = {""};
  for (const auto& result : report.results) {
    out.push_back(fmt::format("checking {}{} {} {}", report.prefix, result.name,
                              std::string(width - result.name.size() + 3, '.'),
                              console.paint(colour_of(result.answer), result.shown())));
    if (!result.modules.empty()) out.back() += " (" + join(result.modules, ", ") + ")";
    if (!console.verbose) continue;
    for (const auto* detail : {&result.reason, &result.diagnostic}) {
      if (!detail->empty()) out.push_back(console.paint(Colour::dim, "    " + *detail));
    }
  }
  out.push_back(fmt::format("\n{}: {} yes, {} no, {} skipped",
                            count_of(report.results.size(), "probe"), report.count(Answer::yes),
                            report.count(Answer::no), report.count(Answer::skipped)));
  console.print(join(out, "\n"));
}

void print_table(const std::vector<Strings>& rows, Console& console) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i)
      line += row[i] + std::string(widths[i] - row[i].size() + 2, ' ');
    console.print(line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace kfeat
