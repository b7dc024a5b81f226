#include "drift/successor_headers.hpp"

#include "base/ctext/includes.hpp"
#include "drift/header_search.hpp"
#include "drift/successor_clues.hpp"
#include "engine/query/declarations.hpp"

namespace kfeat {
namespace {

// What the files declare, without the guards against including them twice.
Strings declared_names(const HeaderIndex& index, const std::set<uint32_t>& files) {
  Strings names;
  for (const auto& sketch : sketch_files(index, files)) {
    if (sketch.declared->kind != Entity::macro || !trim(sketch.declared->definition).empty())
      names.push_back(sketch.name);
  }
  return names;
}

// A few of the names, from all over the list, are enough to show where the rest went.
Strings sample_of(const Strings& names) {
  const size_t count = std::min<size_t>(16, names.size());
  Strings sample;
  for (size_t i = 0; i < count; ++i) sample.push_back(names[i * names.size() / count]);
  return sample;
}

}  // namespace

bool KernelHeaders::has_header(const std::string& name) const {
  return !engine.target().hides_header(name) && toolchain.find_header(name);
}

const HeaderIndex& KernelHeaders::read(const std::string& header) {
  if (index_ && header == header_) return *index_;
  Strings includes = {"linux/module.h"};
  if (has_header(header)) includes.push_back(header);
  Compiler& compiler = engine.compiler_for();
  // A fault only costs a guess, and must not take the place of the command's own verdict.
  compiler.submit(
      {include_lines(includes), Stage::preprocess, {"-dD"}},
      [&](const Compiled& run) { index_.emplace(run.succeeded ? read_file(run.output) : ""); },
      [&] { index_.emplace(""); });
  compiler.context().runner.wait();
  header_ = header;
  return *index_;
}

std::set<uint32_t> KernelHeaders::files_named(const HeaderIndex& index,
                                              const std::string& header) const {
  std::set<uint32_t> found;
  for (uint32_t i = 1; i < index.files.size(); ++i) {
    const std::string& path = index.files[i].path;
    if (path.ends_with(header) && toolchain.header_name(path) == header) found.insert(i);
  }
  return found;
}

std::string KernelHeaders::header_of(const HeaderIndex& index, const Declared& entry) const {
  return toolchain.header_name(index.files[entry.position.file].path);
}

std::vector<Declaration> KernelHeaders::quote(const HeaderIndex& index, const std::string& name,
                                              const std::string& member) const {
  return with_origins(Quoter(index, toolchain).look_up(name, member), &engine.target().stack());
}

const Declared* find_any(const HeaderIndex& index, const std::string& name) {
  const Declared* declared = index.find(name);
  return declared != nullptr ? declared : index.find_macro(name);
}

std::optional<Successor> guess_header(const std::string& header, KernelHeaders& before,
                                      KernelHeaders& after) {
  if (!before.has_header(header)) return std::nullopt;
  const HeaderIndex& was = before.read(header);
  Strings names = declared_names(was, before.files_named(was, header));
  // A header that has always had its own copy of a name has not taken that name over.
  auto old_homes = propose_headers(sample_of(names), before.engine.target());
  // Many of an architecture's headers only include a generic one.
  if (names.empty()) {
    for (const auto& inner : included_headers(read_file(*before.toolchain.find_header(header))))
      append(names, declared_names(was, before.files_named(was, inner)));
  }
  Strings votes;
  for (const auto& [name, homes] : propose_headers(sample_of(names), after.engine.target())) {
    if (!has(old_homes[name], homes[0])) votes.push_back(homes[0]);
  }
  Strings candidates = headers_of_like_name(header, after.engine.target());
  if (const std::string home = majority(votes); !home.empty()) append_new(candidates, home);
  for (const auto& candidate : candidates) {
    const HeaderIndex& now = after.read(candidate);
    const auto kept = static_cast<size_t>(std::ranges::count_if(
        names, [&](const std::string& name) { return find_any(now, name) != nullptr; }));
    if (kept * 3 <= names.size()) continue;
    return Successor{
        candidate,
        with_origins({{candidate, *after.toolchain.find_header(candidate)}},
                     &after.engine.target().stack()),
        fmt::format("it gives {} of the old header's {}", kept, count_of(names.size(), "name"))};
  }
  return std::nullopt;
}

}  // namespace kfeat
