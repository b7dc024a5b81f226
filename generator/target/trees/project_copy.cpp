#include "target/trees/project_copy.hpp"

#include <deque>
#include <set>

#include "base/ctext/includes.hpp"
#include "base/process/signals.hpp"
#include "target/trees/kernel.hpp"

namespace kfeat {
namespace {

constexpr uintmax_t kMaxBytes = uintmax_t{2} << 30;
constexpr uintmax_t kLargestScript = uintmax_t{1} << 20;

// Without its .cmd file Kbuild builds an object anew. An object that came without a source stays,
// and so does its .cmd file, which modpost reads.
bool was_built(const fs::path& path) {
  const std::string name = path.filename();
  if (name[0] == '.' && name.ends_with(".cmd")) {
    const fs::path made = path.parent_path() / path.stem().native().substr(1);
    return made.extension() != ".o" || !is_file(made) || was_built(made);
  }
  const auto has_source = [&](const char* suffix) {
    return is_file(fs::path(path).replace_extension(suffix));
  };
  return name.ends_with(".ko") || (name.ends_with(".o") && (has_source(".c") || has_source(".S")));
}

// Makefiles name these for what the system keeps there, even if the project lies below one.
bool is_system_folder(const fs::path& path) {
  return has(Strings{"/usr", "/usr/src", "/usr/local", "/usr/lib", "/usr/share", "/var", "/var/lib",
                     "/var/tmp", "/tmp", "/opt", "/home", get_env("HOME")},
             path.native());
}

bool is_left_out(const fs::path& path) {
  const std::string name = path.filename();
  const bool of_matrix = is_folder(path / "cells") &&
                         (is_file(path / "matrix.json") || is_file(path / "cells/.kfeat-cells"));
  return was_built(path) || of_matrix || name == ".git" || name.ends_with(".rpm") ||
         name.ends_with(".deb");
}

// The words of a Makefile or a command that may be paths. What is not a plain name, such as a
// variable or a pattern, is spelt '$'. `$(dir $(src))` is one way to say "..".
Strings path_words(std::string_view text) {
  std::string plain = replace_all(replace_all(text, "$(dir ", " ../"), "dirname ", " ../");
  for (const char* own : {"src", "obj", "M", "PWD", "CURDIR", "KBUILD_EXTMOD"}) {
    plain = replace_all(plain, fmt::format("$({})", own), ".");
    plain = replace_all(plain, fmt::format("${{{}}}", own), ".");
  }
  plain = replace_all(replace_all(plain, "$PWD", "."), " -I", " ");
  std::string spelt;
  for (size_t i = 0; i < plain.size(); ++i) {
    const size_t end = plain[i] == '$' ? plain.find_first_of(") \n}", i) : std::string::npos;
    const bool is_variable = end != std::string::npos && contains(")}", plain.substr(end, 1));
    const std::string_view c(&plain[i], 1);
    spelt += is_variable || contains("%*?", c) ? '$' : contains(":=,;\"'()\\", c) ? ' ' : plain[i];
    if (is_variable) i = end;
  }
  return words(spelt);
}

// The path that a word leads to from `base`, as far as it is plain.
fs::path follow(const fs::path& base, std::string_view word) {
  fs::path path = base;
  for (const auto step : split(word, '/')) {
    if (contains(step, "$")) break;
    if (!step.empty() && step != ".") path = step == ".." ? path.parent_path() : path / step;
  }
  return path;
}

}  // namespace

bool is_build_file(const fs::path& path) {
  return path.stem() == "Kbuild" || path.stem() == "Makefile" || path.stem() == "GNUmakefile" ||
         has(Strings{".mk", ".mak", ".make"}, path.extension().string());
}

class ProjectCopy::Copier {
 public:
  Copier(ProjectCopy& copy, const std::vector<fs::path>& skipped) : to_(copy), skipped_(skipped) {}

  void run(const Strings& commands) {
    take(to_.project_);
    for (const auto& command : commands) {
      for (const auto& word : path_words(command)) {
        const size_t up = word.find("..");
        if (up != std::string::npos && !word.starts_with('/'))
          take(follow(to_.project_, word.substr(up)));
      }
      read_paths(command, to_.project_);
    }
    // A neighbour may name further ones.
    for (size_t before = 0; std::exchange(before, taken_.size()) != taken_.size();) {
      for (; !unread_.empty(); unread_.pop_front()) read(unread_.front());
      take_named_entries();
    }
    for (const auto& file : scripts_) {
      const std::string text = read_file(file);
      if (text.find('\0') != std::string::npos) continue;
      if (const std::string turned = to_.redirected(text); turned != text) {
        const auto time = fs::last_write_time(file);
        write_file(file, turned);
        fs::last_write_time(file, time);
      }
    }
  }

 private:
  bool is_above_project(const fs::path& path) const {
    return path != to_.project_ && is_within(to_.project_, path);
  }

  // Copies a file or a folder to its own place in the copy, unless it is there already.
  void take(const fs::path& path) {
    std::error_code unreadable;  // The build could not read it either.
    if (path == path.root_path() || !fs::exists(path, unreadable) || !taken_.insert(path).second)
      return;
    while (!is_within(path, to_.top_)) to_.top_ = to_.top_.parent_path();
    fs::create_directories(to_.place_of(path).parent_path());
    copy(path, path);
  }

  // `path` is where the build will look, and `source` what stands there once links are followed.
  void copy(const fs::path& path, const fs::path& source) {
    check_interrupt();
    const fs::path real = real_path(source);
    const fs::path place = to_.place_of(path);
    const bool is_ours = is_within(to_.project_, path);
    if (!is_ours &&
        (has(skipped_, real) || is_left_out(source) ||
         (fs::exists(fs::symlink_status(place)) && !fs::is_directory(fs::symlink_status(place)))))
      return;
    const bool encloses =
        std::ranges::any_of(open_, [&](const auto& dir) { return is_within(dir, real); });
    if (fs::is_symlink(source) &&
        (is_within(real, to_.project_) || is_above_project(real) || encloses)) {
      if (is_above_project(real)) reach_above(real);
      fs::create_symlink(to_.place_of(real), place);
    } else if (!is_ours && is_folder(source) && !release_of_tree(source).empty() &&
               is_file(source / "include/config/auto.conf")) {
      fs::create_symlink(real, place);
    } else if (is_folder(source)) {
      fs::create_directories(place);
      open_.push_back(real);
      for (const auto& entry : list_folder(source)) copy(path / entry.filename(), entry);
      open_.pop_back();
    } else if (is_file(source)) {
      copy_file(path, source, place);
    }
  }

  void copy_file(const fs::path& path, const fs::path& source, const fs::path& place) {
    bytes_ += fs::file_size(source);
    if (bytes_ > kMaxBytes) {
      throw bad_input(
          "{} and what it reaches hold more than the {} GiB that kfeat copies to build in, "
          "counting up to {}\nfix: name a folder that holds little but the driver, or move the "
          "matrix file "
          "there",
          to_.project_.string(), kMaxBytes >> 30, source.string());
    }
    fs::copy_file(source, place);
    fs::permissions(place, fs::perms::owner_write, fs::perm_options::add);
    fs::last_write_time(place, fs::last_write_time(source));
    const bool is_source = has(Strings{".c", ".h", ".S"}, path.extension().string());
    if (is_build_file(path) || is_source) unread_.push_back(path);
    if (is_build_file(path) ||
        (!is_source && path.extension() != ".cmd" && fs::file_size(place) < kLargestScript))
      scripts_.push_back(place);
  }

  // A folder above the project, such as that of `-I..`, may be large. Only what is named is copied.
  void reach_above(const fs::path& folder) {
    if (folder == folder.root_path()) return;
    searched_.insert(folder);
    while (!is_within(folder, to_.top_)) to_.top_ = to_.top_.parent_path();
  }

  void reach(const fs::path& path) {
    if (is_above_project(path)) return reach_above(path);
    if (is_within(path, to_.project_)) return;
    // A file that the build will make there needs its folder, and the sources beside it.
    const bool whole_folder = !is_above_project(path.parent_path()) && !is_folder(path);
    take(whole_folder ? path.parent_path() : path);
    if (is_above_project(path.parent_path())) reach_above(path.parent_path());
  }

  void read_paths(std::string_view text, const fs::path& folder) {
    for (const auto& word : path_words(text)) {
      for (const auto step : split(word, '/')) names_.emplace(fs::path(step).stem());
      const size_t up = word.find("..");
      if (word.starts_with('/') && !contains(word, "$")) {
        const fs::path named = real_path(follow("/", word));
        if (is_above_project(named) && !is_system_folder(named)) reach_above(named);
      }
      if (up == std::string::npos || word.starts_with('/')) continue;
      if (!contains(word.substr(0, up), "$")) {
        reach(follow(folder, word));
        continue;
      }
      // The variable may be this folder, or one above that the Makefiles have named.
      reach(follow(folder, word.substr(up)));
      after_variables_.insert(word.substr(up));
    }
  }

  void read(const fs::path& path) {
    const std::string text = read_file(to_.place_of(path));
    if (is_build_file(path)) return read_paths(text, path.parent_path());
    for (const auto& reference : header_references(text)) {
      if (reference.name.empty() || reference.name[0] == '/') continue;
      if (!contains(reference.name, "../")) {
        names_.emplace(fs::path(split(reference.name, '/')[0]).stem());
        continue;
      }
      for (const auto& base : {path.parent_path(), to_.project_}) {
        if (is_file(follow(base, reference.name))) reach(follow(base, reference.name));
      }
    }
  }

  void take_named_entries() {
    for (const auto& folder : std::set<fs::path>(searched_)) {
      for (const auto& word : after_variables_) {
        if (const fs::path path = follow(folder, word); !is_above_project(path)) take(path);
      }
      std::error_code unreadable;
      for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
        if (names_.contains(entry.path().stem()) && !is_within(to_.project_, entry)) take(entry);
      }
    }
  }

  ProjectCopy& to_;
  const std::vector<fs::path>& skipped_;
  std::set<fs::path> taken_;
  std::vector<fs::path> open_;             // The real folders that are being copied.
  std::deque<fs::path> unread_;            // Copied files that may name neighbours.
  std::vector<fs::path> scripts_;          // The copies that make or a rule may read or run.
  std::set<fs::path> searched_;            // The folders above the project that its build looks in.
  std::set<std::string> names_;            // Without their suffixes, so that x.o stands for x.c.
  std::set<std::string> after_variables_;  // The "../x" of each "$(TOP)/../x".
  uintmax_t bytes_ = 0;
};

ProjectCopy::ProjectCopy(const fs::path& project, const fs::path& root,
                         const std::vector<fs::path>& skipped, const Strings& commands)
    : project_(real_path(project)),
      root_(real_path(root)),
      folder_(place_of(project_)),
      top_(project_) {
  Copier(*this, skipped).run(commands);
}

// The copy mirrors the whole path, so that no number of "../" leads out of it. A folder on the way
// to the project gets another name if make cannot carry its own.
fs::path ProjectCopy::place_of(const fs::path& path) const {
  fs::path place = root_;
  fs::path real = "/";
  for (const auto& step : path.relative_path()) {
    real /= step;
    place /= is_make_safe(step) || !is_within(project_, real) ? step : "kfeat-folder";
  }
  return place;
}

fs::path ProjectCopy::original(const fs::path& path) const {
  return (project_ / path.lexically_relative(folder_)).lexically_normal();
}

// The path may lead to the project through a link, as $PWD does where /home is one. What was not
// copied, such as a kernel tree beside the project, keeps its path.
std::string ProjectCopy::redirected_path(const std::string& path) const {
  for (size_t end = 0; end < path.size();) {
    end = std::min(path.find('/', end + 1), path.size());
    const fs::path start = real_path(path.substr(0, end));
    if (!is_within(start, top_)) continue;
    const fs::path real = start.native() + path.substr(end);
    if (is_within(real, project_) || path_exists(place_of(real))) return place_of(real);
  }
  return path;
}

std::string ProjectCopy::redirected(std::string_view text) const {
  const auto is_path_char = [](char c) {
    return is_identifier_char(c) || contains("/.+-@~", {&c, 1});
  };
  std::string turned;
  for (size_t at = 0; top_ != "/" && (at = text.find('/')) != std::string_view::npos;) {
    // The "/src" of "$(obj)/src" is no absolute path.
    const std::string_view before = text.substr(0, at);
    const bool starts_word = at == 0 || contains(" \t\n=:,;\"'`(<>|", before.substr(at - 1)) ||
                             before.ends_with("-I") || before.ends_with("-L");
    size_t end =
        at + (text.substr(at).starts_with(project_.native()) ? project_.native().size() : 1);
    while (end < text.size() && is_path_char(text[end])) ++end;
    const std::string path(text.substr(at, end - at));
    turned += before;
    turned += starts_word ? redirected_path(path) : path;
    text.remove_prefix(end);
  }
  return turned.append(text);
}

}  // namespace kfeat
