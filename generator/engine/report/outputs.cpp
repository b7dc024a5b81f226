#include "engine/report/outputs.hpp"

#include <fcntl.h>
#include <list>
#include <nlohmann/json.hpp>

#include "base/process/lock.hpp"
#include "base/process/signals.hpp"
#include "base/support/hash.hpp"
#include "engine/report/report_json.hpp"

namespace kfeat {
namespace {

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw bad_input("cannot make the output folder {}: {}", folder.string(), error.message());
  }
}

// The built-in templates that the user's do not replace, and then the user's.
std::vector<UserTemplate> with_builtin(const std::vector<UserTemplate>& templates) {
  std::vector<UserTemplate> all;
  for (const auto& name : builtin_outputs()) {
    const auto replaces = [&](const UserTemplate& entry) { return entry.output == name; };
    if (std::ranges::none_of(templates, replaces)) all.push_back({"kfeat/" + name + ".j2", name});
  }
  append(all, templates);
  return all;
}

// The outputs hold these for the build to use, and a replaced byte would name another file.
void require_utf8(const TargetInfo& target) {
  Strings texts = {target.release, target.source, target.objects, target.stack_path};
  append(texts, target.include_flags);
  for (const auto& entry : target.make) texts.push_back(entry.second);
  for (const auto& text : texts) {
    if (!is_utf8(text))
      throw bad_input("'{}' is not UTF-8, so the outputs cannot hold it\nfix: rename it", text);
  }
}

Strings sources_of(const std::vector<UserTemplate>& templates) {
  Strings sources;
  for (const auto& entry : templates) sources.push_back(entry.source);
  return sources;
}

}  // namespace

const Strings& builtin_outputs() {
  static const Strings names = {"kfeat_config.h", "kfeat.mk", "kfeat.cmake", "kfeat.sh"};
  return names;
}

std::vector<UserTemplate> parse_templates(const Strings& specs, const fs::path& folder) {
  const fs::path base = real_path(fs::absolute(folder));
  std::vector<UserTemplate> templates;
  for (const auto& spec : specs) {
    const size_t colon = spec.rfind(':');
    if (colon == std::string::npos || colon == 0 || colon + 1 == spec.size()) {
      throw bad_input("--template: '{}' is not of the form FILE:OUT", spec);
    }
    // Relative to the output folder, so that two spellings of one file compare equal.
    const fs::path output = real_path(base / user_path(spec.substr(colon + 1)));
    const UserTemplate entry{user_path(spec.substr(0, colon)), output.lexically_proximate(base)};
    read_input(entry.source);
    if (entry.output == "kfeat.json" ||
        std::ranges::any_of(
            templates, [&](const UserTemplate& other) { return other.output == entry.output; })) {
      throw bad_input("--template: {} would be written twice", entry.output.string());
    }
    templates.push_back({fs::absolute(entry.source), entry.output});
  }
  for (const auto& entry : templates) {
    const auto overwrites = [&](const UserTemplate& other) {
      return real_path(base / other.output) == real_path(entry.source);
    };
    if (std::ranges::any_of(templates, overwrites))
      throw bad_input("--template: the template {} would be overwritten", entry.source.string());
  }
  return templates;
}

OutputMaker::OutputMaker(const std::vector<UserTemplate>& templates, Context& context)
    : templates_(with_builtin(templates)),
      renderer_(sources_of(templates_), context),
      context_(context) {
  context.cache_miss_hook = [this] { renderer_.start_early(); };
}

std::vector<OutputFile> OutputMaker::make(const Report& report) {
  require_utf8(report.target);
  // The results are digested as a record, at a fraction of the price of their JSON.
  const Strings key = {"outputs", to_record(renderer_.templates()), dump(to_json(report.target)),
                       report.prefix, digest_of(report.results)};
  Strings texts = context_.cache.remember(key, [&](Inputs& inputs) {
    std::string json = dump(to_json(report)) + "\n";
    Strings rendered = renderer_.run(std::ranges::any_of(report.results, &Result::is_private)
                                         ? dump(to_json(report.shown()))
                                         : json,
                                     inputs);
    rendered.push_back(std::move(json));
    return rendered;
  });
  std::vector<OutputFile> files;
  files.reserve(templates_.size() + 1);
  for (const auto& entry : templates_)
    files.push_back({entry.output, std::move(texts.at(files.size()))});
  files.push_back({"kfeat.json", std::move(texts.at(files.size()))});
  return files;
}

Strings write_outputs(const fs::path& folder, const std::vector<OutputFile>& files,
                      Context& context) {
  make_folder(folder);
  // Runs that share the folder take turns, so that its files all come from one of them.
  const Fd lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  wait_for_lock(lock, folder, context);
  AtomicFile::remove_abandoned(folder);
  std::list<AtomicFile> staged;
  Strings written;
  for (const auto& [name, content] : files) {
    const fs::path path = real_path(folder / name);
    if (try_read(path) == content) continue;
    if (path_exists(path) && !is_file(path)) {
      throw bad_input("cannot write {}: it is there, and is not a regular file", path.string());
    }
    make_folder(path.parent_path());
    staged.emplace_back(path, content);
    written.push_back(name);
  }
  check_interrupt();
  for (auto& file : staged) file.commit();
  return written;
}

}  // namespace kfeat
