#include "export/packs.hpp"

#include "engine/probe/catalogue.hpp"
#include "engine/probe/pack_writer.hpp"

namespace kfeat {
namespace {

std::string table_of(Probe probe) {
  // A file's name may begin with "~".
  if (probe.kind == Kind::source) probe.subject = "./" + probe.subject;
  return exact_table_text(probe);
}

std::map<fs::path, std::string> files_of(const Probe& probe) {
  if (probe.method() != Method::program || probe.folder.empty()) return {};
  auto files = local_headers(probe);
  if (probe.kind == Kind::source) files.emplace(probe.subject, probe.code);
  return files;
}

// Each folder's copy lies deep enough that no "../name.h" leaves the packs.
std::map<fs::path, fs::path> place_folders(const Probes& probes) {
  std::map<fs::path, fs::path> folders;
  for (const auto& probe : probes) {
    fs::path& copy =
        folders.try_emplace(probe.folder, std::to_string(folders.size())).first->second;
    for (const auto& entry : files_of(probe)) {
      while (std::ranges::count(copy, "in") < std::ranges::count(entry.first, "..")) copy /= "in";
    }
  }
  return folders;
}

}  // namespace

CarriedPacks::CarriedPacks(const Probes& probes) : folders(place_folders(probes)) {
  const Probe* first = nullptr;  // of the pack that is being written
  for (const auto& probe : probes) {
    for (auto& [name, content] : files_of(probe))
      files.emplace((folders.at(probe.folder) / name).lexically_normal(), std::move(content));
    const bool moves =
        probe.method() == Method::program && first != nullptr && probe.folder != first->folder;
    if (first == nullptr || moves || probe.file_includes != first->file_includes) {
      first = &probe;
      packs.push_back(folders.at(probe.folder) / fmt::format("kfeat-{}.toml", packs.size()));
      files[packs.back()] = shared_settings_text({.own_includes = probe.file_includes});
    }
    files[packs.back()] += table_of(probe);
  }
}

void CarriedPacks::check(const Probes& probes, const fs::path& scratch) const {
  for (const auto& [name, content] : files) {
    fs::create_directories((scratch / name).parent_path());
    write_file(scratch / name, content);
  }
  Strings paths;
  for (const auto& pack : packs) paths.push_back(scratch / pack);
  const Probes loaded = load_probes(paths);
  for (size_t i = 0; i < probes.size(); ++i) {
    if (i < loaded.size() && loaded[i].name == probes[i].name && loaded[i].doc == probes[i].doc &&
        static_cast<const Question&>(loaded[i]) == probes[i])
      continue;
    throw bad_input("{}: {} cannot be exported: written out as a pack, it is another question",
                    probes[i].place, probes[i].name);
  }
}

}  // namespace kfeat
