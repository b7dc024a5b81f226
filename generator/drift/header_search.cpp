#include "drift/header_search.hpp"

#include <cstring>

#include "base/process/signals.hpp"

namespace kfeat {
namespace {

constexpr size_t kMostCandidates = 3;

// Where the word next stands alone, from that offset on; `npos` if nowhere.
size_t find_word(std::string_view text, std::string_view word, size_t from) {
  while (const void* hit =
             memmem(text.data() + from, text.size() - from, word.data(), word.size())) {
    const auto at = static_cast<size_t>(static_cast<const char*>(hit) - text.data());
    from = at + word.size();
    if ((at == 0 || !is_identifier_char(text[at - 1])) &&
        (from == text.size() || !is_identifier_char(text[from])))
      return at;
  }
  return std::string_view::npos;
}

// What a module would call the file in an `#include`; empty if it may not include it.
std::string includable_name(const fs::path& path, Target& target) {
  const std::string header = target.toolchain().header_name(path.native());
  return target.hides_header(header) || (target.stack().off && is_rdma_header(header)) ? ""
                                                                                       : header;
}

// Scores how likely the text is to declare the word, by its best line; 0 if no line looks so.
int declaration_score(std::string_view text, std::string_view word) {
  int best = 0;
  for (size_t at = find_word(text, word, 0); at != std::string_view::npos;
       at = find_word(text, word, at + word.size())) {
    const std::string_view after = text.substr(at + word.size());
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

bool has_word(std::string_view text, std::string_view word) {
  return find_word(text, word, 0) != std::string_view::npos;
}

Strings headers_of_like_name(const std::string& header, Target& target) {
  std::set<std::pair<size_t, std::string>> ranked;
  for_each_header(target.toolchain().include_dirs, [&](const fs::path& path, std::string_view) {
    if (path.filename() != fs::path(header).filename()) return;
    const std::string name = includable_name(path, target);
    if (!name.empty() && name != header) ranked.emplace(name.size(), name);
  });
  Strings found;
  for (const auto& entry : ranked) {
    if (found.size() < kMostCandidates) found.push_back(entry.second);
  }
  return found;
}

bool is_for_drivers(const std::string& header) {
  return !header.starts_with("asm-generic/") && !header.starts_with("generated/") &&
         !header.starts_with("uapi/") && !header.starts_with("vdso/");
}

std::map<std::string, Strings> propose_headers(const Strings& names, Target& target) {
  if (names.empty()) return {};
  std::map<std::string, std::set<std::tuple<int, size_t, std::string>>> candidates;
  for_each_header(target.toolchain().include_dirs,
                  [&](const fs::path& path, std::string_view text) {
                    for (const auto& name : names) {
                      const int score = declaration_score(text, name);
                      const std::string header = score > 0 ? includable_name(path, target) : "";
                      if (!header.empty()) candidates[name].emplace(-score, header.size(), header);
                    }
                  });
  std::map<std::string, Strings> found;
  for (const auto& [name, ranked] : candidates) {
    for (const auto& [score, size, header] : ranked) {
      if (found[name].size() < kMostCandidates) found[name].push_back(header);
    }
  }
  return found;
}

std::map<std::string, DeclaringHeader> find_declaring_headers(
    const Strings& names, Engine& engine, std::vector<DeclarationQuery>* refuted) {
  if (names.empty()) return {};
  const Toolchain& toolchain = engine.target().toolchain();
  std::vector<DeclarationQuery> queries;
  for (const auto& [name, headers] : propose_headers(names, engine.target())) {
    for (const auto& header : headers) {
      // asm/x.h is the way to asm-generic/x.h, and linux/x.h to uapi/linux/x.h.
      const std::string way = replace_all(replace_all(header, "uapi/", ""), "asm-generic/", "asm/");
      queries.push_back({{"linux/module.h", toolchain.find_header(way) ? way : header}, name});
    }
  }
  std::map<std::string, DeclaringHeader> homes;
  const auto found = engine.declarations(queries);
  for (size_t i = 0; i < queries.size(); ++i) {
    if (found[i].empty() && refuted != nullptr) refuted->push_back(queries[i]);
    if (found[i].empty()) continue;
    const std::string holder = toolchain.header_name(found[i][0].file);
    homes.try_emplace(queries[i].name,
                      DeclaringHeader{is_for_drivers(holder) ? holder : queries[i].includes.back(),
                                      found[i], queries[i].includes});
  }
  return homes;
}

}  // namespace kfeat
