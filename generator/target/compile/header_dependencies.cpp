#include "target/compile/header_dependencies.hpp"

#include "base/ctext/includes.hpp"
#include "base/ctext/tokens.hpp"

namespace kfeat {
namespace {

// Whether the words of `#pragma GCC poison` stand anywhere, as they also would in a _Pragma.
bool has_poison_pragma(std::string_view text) {
  for (size_t at = 0; (at = text.find("GCC", at)) != std::string_view::npos;) {
    at += 3;
    if (CLexer(text.substr(at)).next() == "poison") return true;
  }
  return false;
}

}  // namespace

void DependencyFinder::add_files(HeaderDependencies& to, const Strings& files) {
  for (const auto& file : files) {
    if (!to.files.insert(file).second) continue;
    const auto [known, added] = by_file_.try_emplace(file);
    HeaderDependencies& own = known->second;
    if (added) {
      add_lookups(own, names_of(file), "");
      const std::string text = try_read(file).value_or("");
      own.may_silence_calls =
          contains_any(text, {"-Wimplicit-func", "-Wimplicit\"", "system_header"});
      own.may_poison_names = has_poison_pragma(text);
      add_text(own, text, fs::path(file).parent_path());
      own.inputs.content(file);
      cache_.fingerprint(own.inputs);
    }
    to.inputs.names.insert(own.inputs.names.begin(), own.inputs.names.end());
    to.computing_folders.insert(own.computing_folders.begin(), own.computing_folders.end());
    to.unknown = to.unknown || own.unknown;
    to.may_silence_calls = to.may_silence_calls || own.may_silence_calls;
    to.may_poison_names = to.may_poison_names || own.may_poison_names;
  }
}

void DependencyFinder::add_lookups(HeaderDependencies& to, const Strings& names,
                                   const fs::path& folder) {
  Inputs inputs;
  for (const auto& name : names) {
    if (name.starts_with('/')) {
      inputs.presence(name);
      continue;
    }
    if (!folder.empty()) watch_place(inputs, folder, name);
    for (const auto& dir : search_dirs_) watch_place(inputs, dir, name);
  }
  cache_.fingerprint(inputs);
  to.inputs.names.merge(inputs.names);
}

void DependencyFinder::add_text(HeaderDependencies& to, std::string_view text,
                                const fs::path& folder) {
  // The assembler reads files by these directives in a string, and tells nobody.
  const auto reads_file = [](std::string_view part) {
    return contains_any(part, {".incbin", ".include "});
  };
  if (reads_file(text) && std::ranges::any_of(c_tokens(text), reads_file)) to.unknown = true;
  for (const auto& reference : header_references(text)) {
    const bool tests = reference.use == HeaderReference::Use::has_include;
    if (reference.form == HeaderReference::Form::computed) {
      to.unknown = to.unknown || tests;
      if (!folder.empty()) to.computing_folders.insert(folder);
    } else if (tests || reference.form == HeaderReference::Form::quoted) {
      add_lookups(to, {reference.name}, folder);
    }
  }
}

Inputs DependencyFinder::all_inputs(const HeaderDependencies& dependencies) {
  Inputs inputs = dependencies.inputs;
  // Any file that was read may be the one that a computed #include named.
  for (const auto& folder : dependencies.computing_folders) {
    for (const auto& file : dependencies.files) {
      for (const auto& name : names_of(file)) watch_place(inputs, folder, name);
    }
  }
  return inputs;
}

// The names by which an #include may have found the file.
Strings DependencyFinder::names_of(const std::string& file) const {
  Strings names;
  for (const auto& dir : search_dirs_) {
    if (is_within(file, dir) && dir != file) names.push_back(file.substr(dir.native().size() + 1));
  }
  return names;
}

// If a folder on the way is missing, watching it stands for everything below it.
void DependencyFinder::watch_place(Inputs& inputs, const std::string& folder,
                                   const std::string& name) {
  std::string path = folder + "/" + name;
  for (size_t end = folder.size(); end != std::string::npos; end = path.find('/', end + 1)) {
    const auto [known, added] = is_folder_.try_emplace(path.substr(0, end));
    if (added) known->second = is_folder(known->first);
    if (!known->second) path.resize(end);
  }
  inputs.presence(path);
}

}  // namespace kfeat
