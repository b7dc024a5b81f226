#include "cli/project_file.hpp"

#include "base/support/files.hpp"
#include "target/toolchain/kbuild.hpp"

namespace kfeat {
namespace {

enum class Shape { text, list, count, flag, table };

struct Key {
  Shape shape;
  Strings overridden_by;  // besides the flag of its own name
};

const std::map<std::string, Key>& keys() {
  static const std::map<std::string, Key> all = {
      {"with-linux", {Shape::list}},
      {"with-linux-obj", {Shape::text, {"with-linux"}}},
      {"with-o2ib", {Shape::text, {"without-o2ib"}}},
      {"without-o2ib", {Shape::flag, {"with-o2ib"}}},
      {"repos", {Shape::list}},
      {"o2ib-errata", {Shape::flag}},
      {"no-symvers", {Shape::flag}},
      {"modules-root", {Shape::text}},
      {"sysroot", {Shape::text}},
      {"make", {Shape::table}},
      {"probes", {Shape::list}},
      {"used-by", {Shape::list}},
      {"output", {Shape::text}},
      {"prefix", {Shape::text}},
      {"template", {Shape::list}},
      {"engine", {Shape::text}},
      {"jobs", {Shape::count}},
      {"timeout", {Shape::count}},
      {"cache-dir", {Shape::text, {"no-cache"}}},
      {"cache-size", {Shape::count}},
      {"no-cache", {Shape::flag, {"cache-dir"}}},
      {"json", {Shape::flag}},
      {"quiet", {Shape::flag, {"verbose"}}},
      {"verbose", {Shape::flag, {"quiet"}}},
  };
  return all;
}

std::vector<Toml> read_entries(const fs::path& folder) {
  const fs::path file = folder / "kfeat.toml";
  if (!path_exists(file)) return {};
  std::vector<Toml> entries = Toml::parse(read_input(file), file).entries();
  Strings names;
  for (const auto& entry : keys()) names.push_back(entry.first);
  for (const auto& entry : entries) entry.expect_key(names);
  return entries;
}

Strings values_of(const Toml& entry, Shape shape) {
  if (shape == Shape::list) return entry.strings();
  if (shape == Shape::flag) return {entry.boolean() ? "true" : "false"};
  if (shape == Shape::count) {
    if (parse_count(entry.text)) return {entry.text};
    throw entry.error(fmt::format("'{}' must be a whole number from 1 to 1000000", entry.key));
  }
  if (entry.key == "with-o2ib" && entry.type == Toml::Type::boolean)
    return {entry.boolean() ? "yes" : "no"};
  if (entry.key == "engine" && entry.string() != "fast" && entry.string() != "kbuild") {
    throw entry.error("'engine' must be \"fast\" or \"kbuild\"");
  }
  if (entry.key == "prefix" && !is_identifier(entry.string() + "X")) {
    throw entry.error("'prefix' must be able to begin a macro's name");
  }
  return {entry.string()};
}

}  // namespace

std::map<std::string, Strings> project_defaults(
    const std::function<bool(const std::string&)>& given, const fs::path& folder) {
  std::map<std::string, Strings> defaults;
  for (const auto& entry : read_entries(folder)) {
    const auto& [shape, rivals] = keys().at(entry.key);
    if (shape == Shape::table) continue;
    Strings values = values_of(entry, shape);
    if (!values.empty() && !given(entry.key) && std::ranges::none_of(rivals, given)) {
      defaults[entry.key] = std::move(values);
    }
  }
  return defaults;
}

Variables project_make_variables(const fs::path& folder) {
  for (const auto& entry : read_entries(folder)) {
    if (entry.key == "make") return read_make_table(entry);
  }
  return {};
}

void take_project_file(SourceOptions& options, Strings& packs, std::string& prefix, Variables& make,
                       Console& console) {
  const fs::path base = is_file(options.folder / "kfeat.toml") ? options.folder : ".";
  auto keys = project_defaults([](const std::string&) { return false; }, base);
  const bool packs_given = !packs.empty();
  for (auto pack : keys["probes"]) {
    if (pack.find_first_of("/.~") != std::string::npos) pack = base / user_path(pack);
    const auto is_it = [&](const std::string& given) {
      return given == pack || same_file(user_path(given), pack);
    };
    if (!packs_given) packs.push_back(pack);
    if (std::ranges::none_of(packs, is_it))
      console.notice(fmt::format("{}/kfeat.toml names the pack {}, which --probes leaves out",
                                 base.string(), pack));
  }
  if (prefix.empty() && !keys["prefix"].empty()) prefix = keys["prefix"][0];
  if (is_file(base / "kfeat.toml"))
    options.output = base / user_path(keys["output"].empty() ? "." : keys["output"][0]);
  for (const auto& spec : keys["template"]) options.templates.push_back(base / user_path(spec));
  make.merge(project_make_variables(base));
}

std::optional<int> parse_count(std::string_view text) {
  const auto count = parse_integer(text);
  if (!count || *count < 1 || *count > 1000000) return std::nullopt;
  return static_cast<int>(*count);
}

}  // namespace kfeat
