#include "drift/header_search.hpp"

#include <cstring>

#include "engine/declarations.hpp"
#include "support/signals.hpp"

namespace kfeat {
namespace {

constexpr size_t kMostCandidates = 3;

// How much the best line with this word looks like its declaration; 0 for not at all.
int likeness(std::string_view text, std::string_view word) {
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
    if (std::any_of(folders.begin(), folders.end(), encloses)) continue;
    std::error_code error;
    // Ubuntu's trees are made of links to folders.
    for (fs::recursive_directory_iterator
             it(folder, fs::directory_options::follow_directory_symlink, error),
         end;
         !error && it != end; it.increment(error)) {
      check_interrupt();
      if (it.depth() > 8) it.disable_recursion_pending();
      if (it->path().extension() == ".h") visit(it->path(), try_read(it->path()).value_or(""));
    }
  }
}

std::map<std::string, Home> find_homes(const Strings& names, Target& target, Engine& engine) {
  if (names.empty()) return {};
  const Toolchain& toolchain = target.toolchain();
  std::map<std::string, std::set<std::tuple<int, size_t, std::string>>> candidates;
  for_each_header(toolchain.include_dirs, [&](const fs::path& path, std::string_view text) {
    for (const auto& name : names) {
      const int score = likeness(text, name);
      const std::string header = score > 0 ? toolchain.header_name(path.native()) : "";
      if (header.empty() || target.hides_header(header) ||
          (target.stack().off && is_rdma_header(header)))
        continue;
      candidates[name].emplace(-score, header.size(), header);
    }
  });
  std::vector<std::pair<std::string, Query>> queries;
  for (const auto& [name, ranked] : candidates) {
    size_t count = 0;
    for (const auto& [score, size, header] : ranked) {
      if (count++ < kMostCandidates)
        queries.emplace_back(header, declaration_query({"linux/module.h", header}, name));
    }
  }
  std::map<std::string, Home> homes;
  engine.settle([&] {
    for (const auto& entry : queries) engine.facts().want(entry.second);
    for (const auto& [header, query] : queries) {
      if (auto found = engine.declarations(query); !found.empty()) {
        homes.try_emplace(query.text, Home{toolchain.header_name(found[0].file), found});
      }
    }
  });
  return homes;
}

}  // namespace kfeat
