#include "drift/source_tree.hpp"

#include "base/ctext/directives.hpp"

namespace kfeat {
namespace {

void collect(const fs::path& folder, std::vector<fs::path>& files) {
  for (const auto& path : list_folder(folder)) {
    const std::string name = path.filename();
    if (name.starts_with('.') || name.ends_with(".mod.c") ||
        has(Strings{"kfeat_config.h", "kfeat.mk", "kfeat.cmake", "kfeat.sh"}, name)) {
      continue;
    }
    if (is_file(path)) files.push_back(path);
    if (is_folder(path) && !fs::is_symlink(path)) collect(path, files);
  }
}

}  // namespace

SourceFile::SourceFile(const fs::path& file) : path(file), text(read_input(file)) {
  const char* counted = text.data();
  uint32_t line = 1;
  const auto add = [&](const Tokens& more, std::string_view directive, std::string_view macro) {
    for (const auto token : more) {
      line += static_cast<uint32_t>(std::count(counted, token.begin(), '\n'));
      counted = token.begin();
      tokens.push_back({token, line, directive, macro});
    }
  };
  const char* code = text.data();  // Where the code after the previous directive begins.
  for (const auto& directive : read_directives(text)) {
    add(c_tokens({code, directive.text.begin()}), {}, {});
    const bool defines = directive.keyword == "define" && !directive.arguments.empty();
    add(directive.arguments, directive.keyword,
        defines ? directive.arguments[0] : std::string_view());
    if (is_conditional(directive.keyword)) conditional_lines_.push_back(directive.line);
    code = directive.text.end();
  }
  add(c_tokens({code, text.data() + text.size()}), {}, {});
}

size_t SourceFile::region_of(uint32_t line) const {
  return static_cast<size_t>(std::ranges::lower_bound(conditional_lines_, line) -
                             conditional_lines_.begin());
}

std::string source_line_at(const std::string& place) {
  const size_t colon = place.rfind(':');
  const auto line = static_cast<size_t>(parse_integer(place.substr(colon + 1)).value_or(0));
  const std::string text = line == 0 ? "" : try_read(place.substr(0, colon)).value_or("");
  const auto all = lines(text);
  return line > 0 && line <= all.size() ? std::string(all[line - 1]) : "";
}

std::vector<fs::path> source_files(const fs::path& folder) {
  if (!is_folder(folder)) throw bad_input("--source: {} is not a folder", folder.string());
  std::vector<fs::path> files;
  collect(folder, files);
  return files;
}

}  // namespace kfeat
