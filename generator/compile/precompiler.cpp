#include "compile/precompiler.hpp"

#include "compile/header_scans.hpp"
#include "ctext/preprocessed.hpp"
#include "targets/warnings.hpp"

namespace kfeat {
namespace {

// Building one costs about three parses of its headers, on one core.
constexpr size_t kWorthwhileUsers = 5;

Strings first(const Strings& includes, size_t count) {
  return {includes.begin(), includes.begin() + static_cast<long>(count)};
}

// clang's precompiled headers forget what `#pragma push_macro` saved, and -E does not show that
// pragma.
bool saves_macros(const Strings& files) {
  return std::ranges::any_of(
      files, [](const std::string& file) { return contains(read_file(file), "push_macro"); });
}

}  // namespace

// A gcc plugin keeps state, such as shuffled structure layouts, that the header would not carry.
bool Precompiler::usable() const {
  const Strings& flags = compiler_.toolchain().flags;
  return std::ranges::none_of(
      flags, [](const std::string& flag) { return flag.starts_with("-fplugin="); });
}

const Precompiled* Precompiler::find(const Strings& includes) const {
  for (size_t count = includes.size(); count > 0; --count) {
    if (const auto found = built_.find(first(includes, count)); found != built_.end())
      return &found->second;
  }
  return nullptr;
}

void Precompiler::prepare(const std::vector<Strings>& programs,
                          const std::function<void(size_t)>& when_ready) {
  std::map<Strings, size_t> users;
  for (const auto& includes : programs) {
    for (size_t count = 1; count <= includes.size(); ++count) ++users[first(includes, count)];
  }
  std::map<Strings, std::vector<size_t>> groups;
  for (size_t at = 0; at < programs.size(); ++at) {
    size_t count = usable() ? programs[at].size() : 0;
    while (count > 0 && users[first(programs[at], count)] < kWorthwhileUsers) --count;
    groups[first(programs[at], count)].push_back(at);
  }
  for (const auto& entry : groups) {
    const auto release = [when_ready, group = entry.second] {
      for (const size_t at : group) when_ready(at);
    };
    const Strings& includes = entry.first;
    if (includes.empty() || entry.second.size() < kWorthwhileUsers || built_.contains(includes)) {
      release();
      continue;
    }
    build(includes, release);
  }
}

// A precompiled header forgets the pragmas that its text leaves in force, so another core looks for
// those meanwhile.
void Precompiler::build(const Strings& includes, const std::function<void()>& release) {
  struct Progress {
    std::optional<Precompiled> header;
    bool faithful = false;
    int jobs = 2;
  };
  const auto progress = std::make_shared<Progress>();
  const auto finish = [this, includes, release, progress] {
    if (--progress->jobs > 0) return;
    if (progress->header && progress->faithful) built_[includes] = *progress->header;
    release();
  };
  const auto keep = [this, progress, finish, count = includes.size()](const Compiled& compiled) {
    if (compiled.succeeded && compiled.dependencies &&
        !(compiler_.toolchain().clang && saves_macros(*compiled.dependencies))) {
      progress->header = {compiled.output, count, *compiled.dependencies};
      // Where gcc rejects a precompiled header it quietly reads the source instead, which lacks
      // the forced includes. With the source gone, that is a fault, and the probe is tried again.
      std::error_code ignored;
      if (!compiler_.toolchain().clang)
        fs::remove(fs::path(compiled.output).replace_extension(), ignored);
    }
    finish();
  };
  const auto inspect = [progress, finish](const Compiled& compiled, const std::string& text) {
    progress->faithful = compiled.succeeded && !leaves_pragma_in_force(text);
    finish();
  };
  compiler_.submit({isolated_includes(includes), Stage::precompile}, keep, finish);
  preprocess_headers(includes, compiler_, inspect);
}

}  // namespace kfeat
