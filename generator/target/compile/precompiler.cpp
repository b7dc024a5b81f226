#include "target/compile/precompiler.hpp"

#include "base/ctext/preprocessed.hpp"
#include "target/compile/header_scans.hpp"
#include "target/toolchain/warnings.hpp"

namespace kfeat {
namespace {

// Building a header costs about three parses of its text. One that only extends another saves its
// users just the difference, so it needs more of them.
constexpr double kParsesWorthAHeader = 5;
constexpr double kParsesWorthALongerHeader = 9;

Strings first(const Strings& includes, size_t count) {
  return {includes.begin(), includes.begin() + static_cast<long>(count)};
}

// The longest of the prefixes that `includes` starts with; empty if there is none.
Strings longest_prefix(const Strings& includes, const std::set<Strings>& prefixes) {
  size_t count = prefixes.empty() ? 0 : includes.size();
  while (count > 0 && !prefixes.contains(first(includes, count))) --count;
  return first(includes, count);
}

// clang's precompiled headers forget what `#pragma push_macro` saved, and -E does not show that
// pragma.
bool saves_macros(const Strings& files) {
  return std::ranges::any_of(
      files, [](const std::string& file) { return contains(read_file(file), "push_macro"); });
}

void discard_files(const Precompiled& header) {
  discard_output(header.path);
  discard_output(header.text);
}

}  // namespace

// The prefixes form a tree. It is walked from the leaves up: a node that has enough parses gets a
// header, and any other hands its parses to its parent.
std::vector<Strings> plan_headers(const std::vector<HeaderUser>& users,
                                  const std::set<Strings>& built, size_t room) {
  std::map<Strings, double> parses;
  std::map<std::string, double> under_root;
  for (const auto& user : users) {
    if (user.includes.empty()) continue;
    parses[user.includes] += user.parses;
    under_root[user.includes[0]] += user.parses;
  }
  std::vector<std::pair<double, Strings>> chosen;
  // A prefix sorts before all that extend it, so the last entry is always a leaf.
  while (!parses.empty()) {
    const auto node = parses.extract(std::prev(parses.end()));
    const Strings& includes = node.key();
    if (built.contains(includes)) continue;
    const bool root = includes.size() == 1;
    const bool extends = !root && (!longest_prefix(includes, built).empty() ||
                                   under_root[includes[0]] - node.mapped() >= kParsesWorthAHeader);
    if (node.mapped() >= (extends ? kParsesWorthALongerHeader : kParsesWorthAHeader)) {
      chosen.emplace_back(extends ? node.mapped() : under_root[includes[0]], includes);
    } else if (!root) {
      parses[first(includes, includes.size() - 1)] += node.mapped();
    }
  }
  std::ranges::sort(chosen, std::greater());
  std::vector<Strings> prefixes;
  for (size_t i = 0; i < std::min(room, chosen.size()); ++i) prefixes.push_back(chosen[i].second);
  return prefixes;
}

const Precompiled* Precompiler::find(const HeaderUser& user) const {
  if (!compiler_.takes_precompiled_headers()) return nullptr;
  for (size_t count = built_.empty() ? 0 : user.includes.size(); count > 0; --count) {
    const auto found = built_.find(first(user.includes, count));
    if (found != built_.end() && (found->second.debug_info || !user.debug_info))
      return &found->second;
  }
  return nullptr;
}

void Precompiler::prepare(std::vector<HeaderUser> users) {
  // A gcc plugin keeps state, such as shuffled structure layouts, that a header would not carry.
  const bool has_plugin = std::ranges::any_of(
      compiler_.flags(), [](const std::string& flag) { return flag.starts_with("-fplugin="); });
  const bool possible = !has_plugin && compiler_.takes_precompiled_headers();
  const auto planned = plan_headers(users, tried_, possible ? kMostHeaders - tried_.size() : 0);
  tried_.insert(planned.begin(), planned.end());
  std::map<Strings, std::vector<HeaderUser>> waiting;
  std::vector<HeaderUser> ready;
  for (auto& user : users) {
    const Strings prefix = longest_prefix(user.includes, tried_);
    (has(planned, prefix) ? waiting[prefix] : ready).push_back(std::move(user));
  }
  for (const auto& [includes, its_users] : waiting) build(includes, its_users);
  for (const auto& user : ready) user.start(find(user));
}

void Precompiler::keep_only_for(const std::set<Strings>& lists) {
  std::erase_if(tried_, [&](const Strings& prefix) {
    // The lists that begin with a prefix sort right after it.
    const auto next = lists.lower_bound(prefix);
    if (next != lists.end() && next->size() >= prefix.size() &&
        first(*next, prefix.size()) == prefix)
      return false;
    if (const auto unused = built_.extract(prefix)) discard_files(unused.mapped());
    return true;
  });
}

// A precompiled header forgets the pragmas that its text leaves in force, so another core looks for
// those meanwhile.
void Precompiler::build(const Strings& includes, const std::vector<HeaderUser>& users) {
  struct Progress {
    Precompiled header;
    std::vector<HeaderUser> users;
    int jobs = 2;
  };
  const auto progress = std::make_shared<Progress>(Progress{
      {.includes = includes, .debug_info = std::ranges::any_of(users, &HeaderUser::debug_info)},
      users});
  Precompiled& header = progress->header;
  const auto finish = [this, progress, &header] {
    if (--progress->jobs > 0) return;
    if (header.path.empty() || header.text.empty()) {
      discard_files(header);
    } else {
      built_[header.includes] = header;
    }
    for (const auto& user : progress->users) user.start(find(user));
  };
  const auto keep = [this, finish, &header](const Compiled& compiled) {
    const bool clang = compiler_.toolchain().clang;
    if (compiled.succeeded && compiled.dependencies &&
        !(clang && saves_macros(*compiled.dependencies))) {
      header.path = compiled.keep_output();
      header.dependencies = *compiled.dependencies;
      // Where gcc rejects a precompiled header it quietly reads the source instead, which lacks
      // the forced includes. With the source gone, that is a fault, and the job is tried again.
      if (!clang) fs::remove(fs::path(compiled.output).replace_extension());
    }
    finish();
  };
  const auto inspect = [finish, &header](const Compiled& compiled, const std::string& text) {
    if (compiled.succeeded && !leaves_pragma_in_force(text)) header.text = compiled.keep_output();
    finish();
  };
  CompileJob job{isolated_includes(includes), Stage::precompile,
                 header.debug_info ? Strings{"-g"} : Strings()};
  job.unused_names = unused_names_;
  compiler_.submit(job, keep, finish);
  preprocess_headers(includes, compiler_, inspect);
}

}  // namespace kfeat
