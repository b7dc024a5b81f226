#include "engine/query/results.hpp"

#include "base/ctext/includes.hpp"
#include "base/ctext/preprocessed.hpp"
#include "engine/query/source.hpp"
#include "target/compile/object_output.hpp"

namespace kfeat {

std::vector<CheckQuery::Result> read_results(const std::vector<CheckQuery>& checks,
                                             const fs::path& output) {
  ObjectOutput object(output);
  std::vector<CheckQuery::Result> results(checks.size());
  for (size_t i = 0; i < checks.size(); ++i) {
    switch (checks[i].read) {
      case CheckQuery::Read::nothing:
        break;
      case CheckQuery::Read::value:
        results[i].text = object.number(value_section(i));
        break;
      case CheckQuery::Read::parameters:
        results[i].arity = object.parameters(type_variable(i));
        break;
      case CheckQuery::Read::expansion:
        results[i].text = object.text(value_section(i));
        break;
      case CheckQuery::Read::bit_field:
        results[i].text =
            object.member_type(type_variable(i), split(checks[i].subject, '.').back());
    }
    if (checks.size() > 1 && !checks[i].condition.empty() && object.number(value_section(i)) == "0")
      results[i].error = {"the compiler finds that the types differ"};
  }
  return results;
}

std::vector<ExpansionQuery::Result> read_results(const std::vector<ExpansionQuery>& expansions,
                                                 const fs::path& output) {
  const std::string whole = read_file(output);
  std::string_view text = whole;
  std::vector<ExpansionQuery::Result> results;
  for (size_t i = 0; i < expansions.size(); ++i) {
    const std::string marker = expansion_marker(i);
    text.remove_prefix(std::min(text.find(marker), text.size()));
    const size_t end = text.find(marker, 1);
    if (end == std::string_view::npos) throw output_lacks("a macro's expansion");
    Strings kept;
    for (const auto line : lines(text.substr(marker.size(), end - marker.size()))) {
      if (!trim(line).empty() && !trim(line).starts_with('#')) kept.emplace_back(trim(line));
    }
    results.push_back({.text = join(kept, " ")});
  }
  return results;
}

std::vector<ProgramQuery::Result> read_results(const std::vector<ProgramQuery>& programs,
                                               const fs::path& output) {
  const ObjectOutput object(output);
  return {programs.size(),
          {.undefined = programs.at(0).list_symbols ? object.undefined_symbols() : Strings()}};
}

Strings target_headers_opened(const ProgramQuery& program, const Diagnostics& said,
                              const Toolchain& toolchain) {
  Strings named;
  Strings beside;
  for (const auto& reference : header_references(program.text)) {
    if (!reference.name.empty()) named.push_back(reference.name);
    if (reference.form == HeaderReference::Form::quoted)
      beside.push_back(program.folder / reference.name);
  }
  // Under distcc the whole list comes before the marker, so the names in the text show its start.
  const auto is_named = [&](const std::pair<std::string, std::string>& entry) {
    const std::string name = toolchain.header_name(entry.first);
    return entry.second.empty() && !has(program.includes, name) &&
           (has(named, name) || has(beside, entry.first));
  };
  const auto first_named =
      static_cast<size_t>(std::ranges::find_if(said.opened, is_named) - said.opened.begin());
  Strings files;
  for (size_t i = std::min(said.opened_by_includes, first_named); i < said.opened.size(); ++i) {
    const std::string& file = said.opened[i].first;
    const bool own = has(beside, file) ||
                     (is_within(file, program.folder) && toolchain.header_name(file).empty());
    if (!own) files.push_back(file);
  }
  return files;
}

// -H omits a header that was read before, so the names in the program's own text count too.
Strings own_includes(const ProgramQuery& program, const Compiled& compiled, const Strings& files,
                     const Toolchain& toolchain) {
  Strings names;
  for (const auto& [file, includer] : compiled.diagnostics.opened) {
    if (!includer.empty() &&
        (!is_within(includer, program.folder) || !toolchain.header_name(includer).empty()))
      continue;
    if (const std::string name = toolchain.header_name(file); !name.empty())
      append_new(names, name);
  }
  for (const auto& reference : header_references(program.text)) {
    const std::string name = fs::path(reference.name).lexically_normal();
    const auto path = toolchain.find_header(name);
    if (path && has(files, path->native())) append_new(names, name);
  }
  std::erase_if(names, [&](const std::string& name) { return has(program.includes, name); });
  return names;
}

Strings files_read(const Compiled& compiled, const Toolchain& toolchain) {
  Strings files = compiled.dependencies.value_or(Strings());
  for (const auto& entry : compiled.diagnostics.opened)
    files.push_back(toolchain.resolve(entry.first));
  return files;
}

std::optional<CompileError> preprocessing_error(const Compiled& compiled) {
  for (const auto& error : compiled.diagnostics.errors) {
    if (!error.warning) return to_error(error);
  }
  return std::nullopt;
}

Strings rdma_files_in(std::string_view text) {
  std::set<std::string> files;
  for (const auto line : lines(text)) {
    if (line.starts_with("# ") && contains(line, "/rdma/"))
      files.emplace(read_output_line(line).name);
  }
  return {files.begin(), files.end()};
}

}  // namespace kfeat
