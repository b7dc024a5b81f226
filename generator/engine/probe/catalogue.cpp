#include "engine/probe/catalogue.hpp"

#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/ctext/includes.hpp"
#include "base/ctext/tokens.hpp"
#include "base/support/resources.hpp"
#include "engine/probe/pack_file.hpp"

namespace kfeat {
namespace {

constexpr size_t kMaxProbes = 20000;
constexpr size_t kMaxChain = 1000;

Probes read_builtin(const std::string& prefix) {
  Probes probes;
  for (const auto& [path, content] : resources()) {
    if (path.starts_with(prefix)) append(probes, parse_pack_file(content, std::string(path), ""));
  }
  return probes;
}

Probes read_toml(const fs::path& path) {
  return parse_pack_file(read_input(path), path, path.has_parent_path() ? path.parent_path() : ".");
}

// Whether it is not read as part of its folder, although someone may have meant it to be.
bool looks_like_a_pack(const fs::path& path) {
  if (is_folder(path))
    return std::ranges::any_of(list_folder(path),
                               [](const fs::path& inner) { return has_suffix(inner, ".toml"); });
  const std::string name = lower_case(path.filename());
  return !has_suffix(path, ".toml") && !has_suffix(path, ".c") &&
         (contains_any(name, {".toml", ".tml", ".c."}) || name.ends_with(".cc") ||
          name.ends_with(".cpp"));
}

Probes read_folder(const fs::path& folder, Console* console) {
  std::vector<fs::path> files = list_folder(folder);
  std::erase_if(files, [](const fs::path& path) {
    return path.filename().string().starts_with('.') || path.filename() == "kfeat.toml";
  });
  Probes probes;
  for (const auto& path : files) {
    if (has_suffix(path, ".toml")) append(probes, read_toml(path));
    if (console != nullptr && looks_like_a_pack(path))
      console->notice(fmt::format("{} is not read: a pack's folder is its own .toml and .c files",
                                  path.string()));
  }
  std::set<fs::path> claimed;
  for (const auto& probe : probes) {
    if (probe.kind == Kind::source) claimed.insert(probe.folder / probe.subject);
  }
  for (const auto& path : files) {
    if (has_suffix(path, ".c") && !claimed.contains(real_path(folder) / path.filename())) {
      probes.push_back(read_source_probe(path));
    }
  }
  if (probes.empty())
    throw bad_input("{} holds no probes: no .toml or .c file has any", folder.string());
  return probes;
}

Probes read_pack(const std::string& pack, Console* console) {
  if (pack.find_first_of("/.~") == std::string::npos) {
    const Strings names = builtin_pack_names();
    if (has(names, pack)) return read_builtin("probes/" + pack + "/");
    throw bad_input("there is no built-in pack '{}'{}\nthe packs are: {}{}", pack,
                    did_you_mean(pack, names), join(names, ", "),
                    is_folder(pack) ? "\nfor the folder of that name, write ./" + pack : "");
  }
  const fs::path path = user_path(pack);
  if (is_folder(path)) return read_folder(path, console);
  if (has_suffix(path, ".c")) return {read_source_probe(path)};
  Probes probes = read_toml(path);
  // A header without its macros would read as a "no" to each of them.
  if (probes.empty())
    throw bad_input("{}:1: holds no probes; each is a table, such as [HAVE_FOO]", path.string());
  return probes;
}

// Adds the content of the headers in `folder` that the text may include, at any depth, by name.
void add_local_headers(std::string_view text, const fs::path& folder, const fs::path& below,
                       std::map<fs::path, std::string>& found) {
  for (const auto& reference : header_references(text)) {
    // Any file there may be the one that a macro names, so only the same folder is the same.
    if (reference.form == HeaderReference::Form::computed) found[folder] = "";
    if (reference.form != HeaderReference::Form::quoted) continue;
    for (const fs::path& name :
         {(below / reference.name).lexically_normal(), fs::path(reference.name)}) {
      const auto content = found.contains(name) ? std::nullopt : try_read(folder / name);
      if (content) add_local_headers(found[name] = *content, folder, name.parent_path(), found);
    }
  }
}

bool asks_the_same(const Probe& a, const Probe& b) {
  return static_cast<const Question&>(a) == b &&
         (a.folder == b.folder || local_headers(a) == local_headers(b));
}

// A snippet gets no earlier answer unless it asks for it, so `#ifndef HAVE_X` would always be true.
void notice_unseen_names(const Probes& probes, Console& console) {
  std::unordered_set<std::string_view> names;
  for (const auto& probe : probes) {
    if (!contains(probe.code, "#") && !contains(probe.prelude, "#")) continue;
    for (size_t i = names.size(); i < probes.size(); ++i) names.insert(probes[i].name);
    const std::string text = probe.prelude + "\n" + probe.code;
    Strings known = probe.sees;
    for (const auto line : lines(text)) {
      const Tokens tokens = c_tokens(line);
      if (tokens.size() < 3 || tokens[0] != "#") continue;
      if (tokens[1] == "define") known.emplace_back(tokens[2]);
      for (const auto token :
           tokens[1].starts_with("if") || tokens[1].starts_with("elif") ? tokens : Tokens()) {
        // A probe is often named after the very macro of the headers that it tests.
        if (!names.contains(token) || has(known, token) || token == probe.name) continue;
        console.notice(fmt::format(
            "{0}: {1} tests {2}, which is not defined in its snippet; add sees = [\"{2}\"]",
            probe.place, probe.name, token));
      }
    }
  }
}

// Sorts probes depth first, so that each follows what it refers to.
class Sorter {
 public:
  explicit Sorter(Probes& given) {
    for (auto& probe : given) {
      const Probe& first = *by_name_.emplace(probe.name, &probe).first->second;
      if (!asks_the_same(first, probe)) {
        throw bad_input(
            "{}: {} is already defined differently, at {}\nfix: rename one, or give both the same "
            "keys, includes and local headers",
            probe.place, probe.name, first.place);
      }
    }
  }

  // Returns the length of the longest chain of requirements that starts at the probe.
  size_t visit(Probe& probe) {
    if (const auto known = depths_.find(probe.name); known != depths_.end()) return known->second;
    if (has(chain_, probe.name)) {
      chain_.erase(chain_.begin(), std::find(chain_.begin(), chain_.end(), probe.name));
      throw bad_input("{}: probes depend on each other in a cycle: {} -> {}", probe.place,
                      join(chain_, " -> "), probe.name);
    }
    const auto too_deep = [&] {
      return bad_input("{}: requirements are nested deeper than the limit of {}", probe.place,
                       kMaxChain);
    };
    if (chain_.size() >= kMaxChain) throw too_deep();
    chain_.push_back(probe.name);
    size_t depth = 1;
    for (const auto& name : probe.depends_on())
      depth = std::max(depth, 1 + visit(find(name, probe)));
    if (depth > kMaxChain) throw too_deep();
    chain_.pop_back();
    order.push_back(&probe);
    return depths_[probe.name] = depth;
  }

  std::vector<Probe*> order;

 private:
  // Reads only the built-in files in which `word` occurs.
  void borrow(std::string_view word) {
    for (const auto& [path, content] : resources()) {
      if (!path.starts_with("probes/") || !contains(content, word)) continue;
      const auto [file, added] = builtin_files_.try_emplace(path);
      if (added) file->second = parse_pack_file(content, std::string(path), "");
      for (auto& probe : file->second) by_name_.emplace(probe.name, &probe);
    }
  }

  Probe& find(const std::string& name, const Probe& user) {
    if (!by_name_.contains(name)) borrow("[" + name + "]");
    if (!by_name_.contains(name)) borrow("");
    if (const auto found = by_name_.find(name); found != by_name_.end()) return *found->second;
    Strings names;
    for (const auto& entry : by_name_) names.emplace_back(entry.first);
    throw bad_input("{}: {} refers to {}, which no pack defines{}", user.place, user.name, name,
                    did_you_mean(name, names));
  }

  std::map<std::string_view, Probes> builtin_files_;
  std::unordered_map<std::string_view, Probe*> by_name_;
  std::unordered_map<std::string_view, size_t> depths_;
  Strings chain_;
};

}  // namespace

std::map<fs::path, std::string> local_headers(const Probe& probe) {
  std::map<fs::path, std::string> found;
  add_local_headers(probe.prelude + "\n" + probe.code, probe.folder, "", found);
  return found;
}

Strings builtin_pack_names() {
  Strings names;
  for (const auto& entry : resources()) {
    if (entry.path.starts_with("probes/"))
      append_new(names, std::string(split(entry.path, '/')[1]));
  }
  return names;
}

const Probes& builtin_probes() {
  static const Probes probes = read_builtin("probes/");
  return probes;
}

Probes load_probes(const Strings& packs, Console* console) {
  Probes given;
  for (const auto& pack : packs) {
    try {
      append(given, read_pack(pack, console));
    } catch (const ReadError& error) {
      throw Error(Exit::bad_input, error.what());
    }
    if (given.size() > kMaxProbes) {
      throw bad_input("{}: more probes than the limit of {}", given[kMaxProbes].place, kMaxProbes);
    }
  }
  Probes probes = order_probes(std::move(given));
  if (console != nullptr) notice_unseen_names(probes, *console);
  return probes;
}

Probes order_probes(Probes given) {
  Sorter sorter(given);
  for (auto& probe : given) sorter.visit(probe);
  Probes sorted;
  sorted.reserve(sorter.order.size());
  for (Probe* probe : sorter.order) sorted.push_back(std::move(*probe));
  return sorted;
}

}  // namespace kfeat
