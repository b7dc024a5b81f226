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

bool has_bit(const std::vector<bool>& bits, size_t number) {
  return number < bits.size() && bits[number];
}

void set_bit(std::vector<bool>& bits, size_t number) {
  if (number >= bits.size()) bits.resize(number + 1);
  bits[number] = true;
}

}  // namespace

const DependencyFinder::File& DependencyFinder::file_named(const std::string& path) {
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  const std::string text = try_read(path).value_or("");
  File file{files_.size()};
  file.own.may_silence_calls =
      contains_any(text, {"-Wimplicit-func", "-Wimplicit\"", "system_header"});
  file.own.may_poison_names = has_poison_pragma(text);
  add_text(file.own, text, fs::path(path).parent_path());
  Inputs inputs = places_of(names_of(path), "");
  inputs.content(path);
  cache_.fingerprint(inputs);
  for (const auto& name : inputs.names) file.inputs.push_back(number_of(name));
  const std::vector<bool> looked_up = std::exchange(file.own.inputs, {});
  for (size_t i = 0; i < looked_up.size(); ++i) {
    if (looked_up[i]) file.inputs.push_back(i);
  }
  return files_.emplace(path, std::move(file)).first->second;
}

size_t DependencyFinder::number_of(const std::string& input) {
  return input_numbers_.try_emplace(input, input_numbers_.size()).first->second;
}

void DependencyFinder::add_files(HeaderDependencies& to, const Strings& files) {
  for (const auto& path : files) {
    const auto& [number, inputs, own] = file_named(path);
    if (has_bit(to.files, number)) continue;
    set_bit(to.files, number);
    for (const size_t input : inputs) set_bit(to.inputs, input);
    to.computing_folders.insert(own.computing_folders.begin(), own.computing_folders.end());
    to.unknown = to.unknown || own.unknown;
    to.may_silence_calls = to.may_silence_calls || own.may_silence_calls;
    to.may_poison_names = to.may_poison_names || own.may_poison_names;
  }
}

void DependencyFinder::add_inputs(HeaderDependencies& to, const Inputs& inputs) {
  for (const auto& name : inputs.names) set_bit(to.inputs, number_of(name));
}

void DependencyFinder::add_lookups(HeaderDependencies& to, const Strings& names,
                                   const fs::path& folder) {
  const Inputs inputs = places_of(names, folder);
  cache_.fingerprint(inputs);
  add_inputs(to, inputs);
}

Inputs DependencyFinder::places_of(const Strings& names, const fs::path& folder) {
  Inputs inputs;
  for (const auto& name : names) {
    if (name.starts_with('/')) {
      inputs.presence(name);
      continue;
    }
    if (!folder.empty()) watch_place(inputs, folder, name);
    for (const auto& dir : search_dirs_) watch_place(inputs, dir, name);
  }
  return inputs;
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
  Inputs inputs;
  for (const auto& [name, number] : input_numbers_) {
    if (has_bit(dependencies.inputs, number)) inputs.names.insert(inputs.names.end(), name);
  }
  // Any file that was read may be the one that a computed #include named.
  for (const auto& folder : dependencies.computing_folders) {
    for (const auto& [path, file] : files_) {
      if (!has_bit(dependencies.files, file.number)) continue;
      for (const auto& name : names_of(path)) watch_place(inputs, folder, name);
    }
  }
  return inputs;
}

// The names by which an #include may have found the file.
Strings DependencyFinder::names_of(const std::string& file) const {
  Strings names;
  const fs::path path = file;
  for (const auto& dir : search_dirs_) {
    if (is_within(path, dir) && dir != path) names.push_back(file.substr(dir.native().size() + 1));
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
