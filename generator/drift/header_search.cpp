#include "drift/header_search.hpp"

#include <cstring>

#include "base/process/signals.hpp"

namespace kfeat {
namespace {

constexpr size_t kMostCandidates = 3;

// Scores how likely the text is to declare the word, by its best line; 0 if no line looks so.
int declaration_score(std::string_view text, std::string_view word) {
  int best = 0;
  for (const char* hit = text.data();
       (hit = static_cast<const char*>(memmem(hit, static_cast<size_t>(text.end() - hit),
                                              word.data(), word.size()))) != nullptr;
       hit += word.size()) {
    const auto at = static_cast<size_t>(hit - text.data());
    const std::string_view after = text.substr(at + word.size());
    if ((at > 0 && is_identifier_char(text[at - 1])) ||
        (!after.empty() && is_identifier_char(after[0])))
      continue;
    const size_t start = text.rfind('\n', at) + 1;
    const std::string_view before = text.substr(start, at - start);
    if (trim(before).starts_with('*') || contains(before, "/*")) continue;
    const bool defined = trim(before).starts_with('#') && trim(before).ends_with("define");
    const bool at_margin = is_identifier_char(text[start]) || text[start] == '}';
    if (contains(word, " ")) {
      best = std::max(best, trim(after.substr(0, 8)).starts_with('{') ? 2 : 0);
    } else {
      best = std::max(best, defined || at_margin ? 2 : trim(before).empty() ? 1 : 0);
    }
  }
  return best;
}

}  // namespace

void for_each_header(const std::vector<fs::path>& folders,
                     const std::function<void(const fs::path&, std::string_view)>& visit) {
  for (const auto& folder : folders) {
    const auto encloses = [&](const fs::path& other) {
      return other != folder && is_within(folder, other);
    };
    if (std::ranges::any_of(folders, encloses)) continue;
    std::error_code error;
    if (!is_folder(folder)) continue;
    // Ubuntu's trees are made of links to folders.
    for (fs::recursive_directory_iterator
             it(folder, fs::directory_options::follow_directory_symlink, error),
         end;
         !error && it != end; it.increment(error)) {
      check_interrupt();
      if (it.depth() > 8) it.disable_recursion_pending();
      if (it->path().extension() == ".h") visit(it->path(), try_read(it->path()).value_or(""));
    }
    if (error) throw ReadError(folder, error.value());
  }
}

std::map<std::string, DeclaringHeader> find_declaring_headers(
    const Strings& names, Engine& engine, std::vector<DeclarationQuery>* refuted) {
  if (names.empty()) return {};
  Target& target = engine.target();
  const Toolchain& toolchain = target.toolchain();
  std::map<std::string, std::set<std::tuple<int, size_t, std::string>>> candidates;
  for_each_header(toolchain.include_dirs, [&](const fs::path& path, std::string_view text) {
    for (const auto& name : names) {
      const int score = declaration_score(text, name);
      const std::string header = score > 0 ? toolchain.header_name(path.native()) : "";
      if (header.empty() || target.hides_header(header) ||
          (target.stack().off && is_rdma_header(header)))
        continue;
      candidates[name].emplace(-score, header.size(), header);
    }
  });
  std::vector<DeclarationQuery> queries;
  for (const auto& [name, ranked] : candidates) {
    size_t count = 0;
    for (const auto& [score, size, header] : ranked) {
      if (count++ < kMostCandidates) queries.push_back({{"linux/module.h", header}, name});
    }
  }
  std::map<std::string, DeclaringHeader> homes;
  const auto found = engine.declarations(queries);
  for (size_t i = 0; i < queries.size(); ++i) {
    if (found[i].empty() && refuted != nullptr) refuted->push_back(queries[i]);
    if (!found[i].empty())
      homes.try_emplace(queries[i].name, DeclaringHeader{toolchain.header_name(found[i][0].file),
                                                         found[i], queries[i].includes});
  }
  return homes;
}

}  // namespace kfeat
