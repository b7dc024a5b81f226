#include "target/trees/kconfig.hpp"

#include <numeric>

namespace kfeat {
namespace {

using Names = std::vector<std::string_view>;

std::string_view option_in(std::string_view raw, size_t /*number*/) {
  const std::string_view line = trim(raw);
  if (line.starts_with("CONFIG_") && contains(line, "=")) return line.substr(0, line.find('='));
  if (line.starts_with("# CONFIG_") && line.ends_with(" is not set"))
    return line.substr(2, line.find(' ', 2) - 2);
  return {};
}

// The options that are set by the lines that start with `lead`. In C, an option that is m has
// "_MODULE" after its name, so that ending is left out on both sides.
Names options_set(std::string_view text, std::string_view lead) {
  Names names;
  for (auto line : lines(text)) {
    if (!line.starts_with(lead) || line.ends_with("=n")) continue;
    line.remove_prefix(lead.size());
    std::string_view name(line.begin(), std::ranges::find_if_not(line, is_identifier_char));
    while (name.ends_with("_MODULE")) name.remove_suffix(7);
    names.push_back(name);
  }
  return names;
}

// A digest that does not depend on the order, and so needs no sorting in the usual case.
size_t sum_of_hashes(const Names& names) {
  return std::accumulate(names.begin(), names.end(), size_t{0}, [](size_t sum, auto name) {
    return sum + std::hash<std::string_view>()(name);
  });
}

Error damaged_tree(const fs::path& objects, const std::string& cause) {
  return broken("{}\nfix: reinstall the headers, or run 'make -C {} modules_prepare'", cause,
                objects.string());
}

std::string read_whole(const fs::path& file, const fs::path& objects) {
  auto text = try_read(file);
  if (text && text->ends_with('\n') && contains(*text, "CONFIG_")) return std::move(*text);
  throw damaged_tree(
      objects, file.string() + (text ? " is empty, cut short or not plain text" : " is missing"));
}

}  // namespace

Kconfig::Kconfig(std::string text) : lines_(std::move(text), option_in) {}

std::string_view Kconfig::value(std::string_view option) const {
  const std::string_view line = lines_.find(option);
  return line.empty() || line[0] == '#' ? "" : line.substr(option.size() + 1);
}

fs::path kconfig_file(const fs::path& objects) {
  return objects / "include/config/auto.conf";
}

Kconfig read_kconfig(const fs::path& objects) {
  fs::path header = objects / "include/generated/autoconf.h";
  // Before Linux 2.6.33 it lay among the other headers.
  if (const fs::path old = objects / "include/linux/autoconf.h"; !is_file(header) && is_file(old))
    header = old;
  std::string for_make = read_whole(kconfig_file(objects), objects);
  const std::string for_c = read_whole(header, objects);
  Names in_make = options_set(for_make, "CONFIG_");
  Names in_c = options_set(for_c, "#define CONFIG_");
  if (sum_of_hashes(in_make) != sum_of_hashes(in_c)) {
    for (Names* names : {&in_make, &in_c}) {
      std::ranges::sort(*names);
      names->erase(std::unique(names->begin(), names->end()), names->end());
    }
    Names odd;
    std::ranges::set_symmetric_difference(in_make, in_c, std::back_inserter(odd));
    if (!odd.empty()) {
      throw damaged_tree(objects, fmt::format("{} and {} disagree about {}, such as CONFIG_{}",
                                              kconfig_file(objects).string(), header.string(),
                                              count_of(odd.size(), "option"), odd[0]));
    }
  }
  return Kconfig(std::move(for_make));
}

}  // namespace kfeat
