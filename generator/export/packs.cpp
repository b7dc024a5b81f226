#include "export/packs.hpp"

#include <nlohmann/json.hpp>

#include "base/support/json.hpp"
#include "engine/probe/catalogue.hpp"

namespace kfeat {
namespace {

// JSON's strings, lists and numbers are TOML's too, once DEL is escaped.
std::string toml_line(std::string_view key, const Json& value) {
  return fmt::format("{} = {}\n", key, replace_all(dump(value, -1), "\x7f", "\\u007f"));
}

std::string question_line(const Probe& probe) {
  const std::string& key = kind_info(probe.kind).key;
  if (probe.kind == Kind::gate) return toml_line(key, "o2ib");
  if (probe.kind == Kind::code) return toml_line(key, probe.code);
  // A file's name may begin with "~".
  if (probe.kind == Kind::source) return toml_line(key, "./" + probe.subject);
  if (probe.method() == Method::combination) return toml_line(key, spellings(probe.operands));
  // A kind without a key of its own is chosen by a companion key.
  return toml_line(!key.empty() ? key : probe.member.empty() ? "function" : "type", probe.subject);
}

std::string table_of(const Probe& probe) {
  std::string text = fmt::format("[{}]\n{}", probe.name, question_line(probe));
  const auto add = [&](const char* key, const auto& value, const auto& usual) {
    if (value != usual) text += toml_line(key, value);
  };
  if (probe.kind == Kind::function_args) text += toml_line("args", probe.args);
  add("member", probe.member, "");
  add("signature", probe.signature, "");
  add("prelude", probe.prelude, "");
  add("link", probe.link, false);
  add("gpl", probe.gpl, true);
  add("bare", probe.bare, false);
  add("emit", probe.emit, true);
  add("includes", probe.own_includes, Strings());
  add("requires", spellings(probe.requirements), Strings());
  add("sees", probe.sees, Strings());
  add("cflags", probe.cflags, Strings());
  if (probe.werror) text += toml_line("werror", probe.adds_werror ? Json(true) : Json("kernel"));
  if (probe.header_errors_are_no) text += toml_line("header-errors", "no");
  add("not", probe.negated, false);
  add("private", probe.is_private, false);
  add("required", probe.required, false);
  add("fallback", probe.fallback, "");
  add("define", probe.define, "");
  add("doc", probe.doc, "");
  return text;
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
      if (!probe.file_includes.empty())
        files[packs.back()] = toml_line("includes", probe.file_includes);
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
