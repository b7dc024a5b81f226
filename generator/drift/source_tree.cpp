#include "drift/source_tree.hpp"

#include "base/ctext/tokens.hpp"

namespace kfeat {
namespace {

// Whether the white space and comments between two tokens end a logical line.
bool ends_line(std::string_view gap) {
  for (size_t i = 0; i < gap.size(); ++i) {
    if (gap.substr(i).starts_with("/*")) i = std::min(gap.find("*/", i + 2), gap.size() - 1);
    if (gap[i] == '\n' && (i == 0 || gap[i - 1] != '\\')) return true;
  }
  return false;
}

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
  const char* last = text.data();
  SourceToken next{.line = 1};
  int in_directive = 0;  // how many tokens of it have been read
  for (const auto token : c_tokens(text)) {
    const std::string_view gap(last, token.begin());
    const bool starts_line = last == text.data() || ends_line(gap) || last[-1] == '\n';
    next.line += static_cast<uint32_t>(std::ranges::count(gap, '\n'));
    if (starts_line) {
      next.directive = next.macro = {};
      in_directive = 0;
    }
    if (in_directive > 0 || (starts_line && token == "#")) ++in_directive;
    if (in_directive == 2) next.directive = token;
    if (in_directive == 2 && is_conditional(token)) boundaries_.push_back(next.line);
    if (in_directive == 3 && next.directive == "define") next.macro = token;
    next.text = token;
    if (in_directive == 0 || in_directive > 2) tokens.push_back(next);
    next.line += static_cast<uint32_t>(std::ranges::count(token, '\n'));
    last = token.end();
  }
}

size_t SourceFile::region_of(uint32_t line) const {
  return static_cast<size_t>(std::lower_bound(boundaries_.begin(), boundaries_.end(), line) -
                             boundaries_.begin());
}

std::vector<fs::path> source_files(const fs::path& folder) {
  if (!is_folder(folder)) throw bad_input("--source: {} is not a folder", folder.string());
  std::vector<fs::path> files;
  collect(folder, files);
  return files;
}

bool is_conditional(std::string_view directive) {
  return directive.starts_with("if") || directive.starts_with("el") || directive == "endif";
}

}  // namespace kfeat
