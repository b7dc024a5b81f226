#include "target/trees/symvers.hpp"

#include <array>
#include <charconv>

#include "base/binary/module_file.hpp"

namespace kfeat {
namespace {

std::optional<Export> parse_line(std::string_view line, std::string_view& symbol) {
  std::array<std::string_view, 6> fields;
  size_t count = 0;
  for (size_t at = 0; at < line.size() && count < fields.size(); ++at) {
    const size_t start = at;
    while (at < line.size() && static_cast<unsigned char>(line[at]) > ' ') ++at;
    if (at > start) fields[count++] = line.substr(start, at - start);
  }
  if (count < 4 || count > 5 || !fields[0].starts_with("0x")) return std::nullopt;
  // The columns are CRC SYMBOL MODULE EXPORT_* [NAMESPACE]. Early releases of Linux 5.4 put the
  // namespace before the module.
  const size_t kind = fields[3].starts_with("EXPORT_") ? 3 : count - 1;
  if (!fields[kind].starts_with("EXPORT_") && fields[kind] != "(unknown)") return std::nullopt;
  Export entry;
  uint64_t crc = 0;
  const char* end = fields[0].data() + fields[0].size();
  if (std::from_chars(fields[0].data() + 2, end, crc, 16).ptr != end) return std::nullopt;
  entry.crc = static_cast<uint32_t>(crc);
  entry.module = fields[kind - 1];
  entry.gpl_only = fields[kind].ends_with("_GPL");
  if (count == 5) entry.name_space = fields[kind == 3 ? 4 : 2];
  symbol = fields[1];
  return entry;
}

}  // namespace

Symvers::Symvers(std::string text, const std::string& file)
    : lines_(std::move(text), [&](std::string_view line, size_t number) {
        std::string_view symbol;
        const auto entry = parse_line(line, symbol);
        if (entry) (entry->module == "vmlinux" ? lists_vmlinux_ : lists_modules_) = true;
        if (entry || trim(line).empty()) return symbol;
        throw broken(
            "{}:{}: this is no line of a Module.symvers: {}\nfix: reinstall or rebuild the tree",
            file, number, line.substr(0, 120));
      }) {}

std::set<std::string> Symvers::module_names() const {
  std::set<std::string> names;
  for (const auto& symbol : symbols()) names.insert(module_name(find(symbol)->module));
  return names;
}

const Export* Symvers::find(std::string_view symbol) const {
  std::string_view name;
  const auto entry = parse_line(lines_.find(symbol), name);
  return entry ? &found_.emplace(name, *entry).first->second : nullptr;
}

std::string why_incomplete(const Symvers& symvers, const Kernel& kernel) {
  const auto is_module = [&](const std::string& option) {
    return kernel.config.value(option) == "m";
  };
  // Building only the image, or only the modules, leaves a file that lacks the other half.
  constexpr long kEnoughThatSomeExport = 20;
  if (!symvers.lists_vmlinux()) return "lists no symbol of vmlinux";
  if (!symvers.lists_modules() &&
      std::ranges::count_if(kernel.config.options(), is_module) >= kEnoughThatSomeExport)
    return "lists no symbol of any module";
  if (kernel.enabled("CONFIG_TRIM_UNUSED_KSYMS")) return "";
  // A file that is cut at a line lacks the last landmark or, where modpost wrote it in the order of
  // a hash table, several. One alone may be a module that the distribution left out.
  Strings missing;
  bool lacks_last = false;
  for (const auto& landmark : words(kLandmarkExports)) {
    const auto parts = split(landmark, ':');
    if (!is_module(fmt::format("CONFIG_{}", parts[0]))) continue;
    lacks_last = symvers.find(parts[1]) == nullptr;
    if (lacks_last) missing.push_back(fmt::format("{} of CONFIG_{}=m", parts[1], parts[0]));
  }
  if (lacks_last || missing.size() > 1) return "is cut short: it lacks " + missing[0];
  // A file that is sorted by name ends soon after this symbol.
  const bool lacks_end =
      kernel.enabled("CONFIG_ZLIB_INFLATE") && symvers.find("zlib_inflate") == nullptr;
  return lacks_end ? "is cut short: it lacks zlib_inflate" : "";
}

}  // namespace kfeat
