#include "base/support/toml.hpp"

#include <cstdint>

// toml++ 3.3 asserts things of its input, such as that a key follows '[', which it goes on to
// report as errors. Under NDEBUG it would let the compiler assume them.
#undef NDEBUG
#define TOML_ASSERT(expr) static_cast<void>(0)
#include <toml++/toml.h>

namespace kfeat {
namespace {

constexpr int kMaxDepth = 16;
// toml++ recurses once for each part of a dotted key before the depth can be checked.
constexpr long kMaxDotsInLine = 2000;

// toml++ 3.3 has undefined behaviour where it asks whether a letter such as U+00E9 is white space.
// It asks that outside strings, so a first parse with all such letters masked refuses them there.
// It also asks after a backslash that ends a line of a string, where kSpacer is put before them.
constexpr std::string_view kSpacer = "\xF4\x8F\xBF\xBF";  // U+10FFFF, which is no character

toml::table parse_safely(std::string_view content) {
  const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
  if (std::ranges::all_of(content, is_ascii)) return toml::parse(content);
  std::string masked;
  std::string spaced;
  for (const char c : content) {
    masked += is_ascii(c) ? c : '?';
    if (!is_ascii(c) && trim(spaced).ends_with('\\')) spaced += kSpacer;
    spaced += c;
  }
  static_cast<void>(toml::parse(masked));
  return toml::parse(spaced);
}

Toml convert(const toml::node& node, const std::string& key, const std::string& file, int depth) {
  Toml value;
  value.key = key;
  value.file = file;
  value.line = static_cast<int>(node.source().begin.line);
  if (depth > kMaxDepth) {
    throw value.error(fmt::format("values are nested deeper than the limit of {}", kMaxDepth));
  }
  if (const auto* text = node.as_string()) {
    value.type = Toml::Type::string;
    value.text = replace_all(text->get(), kSpacer, "");
    if (value.text.find('\0') != std::string::npos) throw value.error("text cannot hold a NUL");
  } else if (const auto* number = node.as_integer()) {
    value.type = Toml::Type::integer;
    value.text = std::to_string(number->get());
  } else if (const auto* flag = node.as_boolean()) {
    value.type = Toml::Type::boolean;
    value.text = flag->get() ? "true" : "false";
  } else if (const auto* array = node.as_array()) {
    value.type = Toml::Type::array;
    for (const auto& item : *array) value.children.push_back(convert(item, key, file, depth + 1));
  } else if (const auto* table = node.as_table()) {
    value.type = Toml::Type::table;
    std::vector<std::pair<std::string_view, const toml::node*>> entries;
    for (const auto& [name, item] : *table) entries.emplace_back(name.str(), &item);
    std::ranges::stable_sort(entries, [](const auto& a, const auto& b) {
      return a.second->source().begin.line < b.second->source().begin.line;
    });
    value.children.reserve(entries.size());
    for (const auto& [name, item] : entries)
      value.children.push_back(convert(*item, std::string(name), file, depth + 1));
  }
  return value;
}

}  // namespace

Toml Toml::parse(std::string_view content, const std::string& file) {
  const auto all = lines(content);
  for (size_t i = 0; i < all.size(); ++i) {
    if (std::count(all[i].begin(), all[i].end(), '.') > kMaxDotsInLine) {
      throw bad_input("{}:{}: nested too deeply: the limit is {} dots in a line", file, i + 1,
                      kMaxDotsInLine);
    }
  }
  try {
    return convert(parse_safely(content), "", file, 0);
  } catch (const toml::parse_error& error) {
    const size_t line = error.source().begin.line;
    const auto shown = line >= 1 && line <= all.size() ? all[line - 1].substr(0, 160) : "";
    throw bad_input("{}:{}: not valid TOML: {}\n{}", file, line, error.description(), shown);
  }
}

const Toml* Toml::find(std::string_view name) const {
  for (const auto& entry : entries()) {
    if (entry.key == name) return &entry;
  }
  return nullptr;
}

const std::string& Toml::string() const {
  if (type != Type::string) throw error(fmt::format("'{}' must be a string, in quotes", key));
  return text;
}

long long Toml::integer() const {
  const auto number = parse_integer(text);
  if (!number) throw error(fmt::format("'{}' must be a whole number", key));
  return *number;
}

bool Toml::boolean() const {
  if (type != Type::boolean) throw error(fmt::format("'{}' must be true or false, unquoted", key));
  return text == "true";
}

Strings Toml::strings() const {
  if (type == Type::string) return {text};
  const bool listed = type == Type::array && std::ranges::all_of(children, [](const Toml& item) {
                        return item.type == Type::string;
                      });
  if (!listed) throw error(fmt::format("'{}' must be a list of strings", key));
  Strings result;
  for (const auto& item : children) result.push_back(item.text);
  return result;
}

const std::vector<Toml>& Toml::entries() const {
  if (!is_table()) throw error(fmt::format("'{}' must be a table", key));
  return children;
}

void Toml::expect_key(const Strings& known) const {
  if (!has(known, key))
    throw error(fmt::format("unknown key '{}'{}", key, did_you_mean(key, known)));
}

std::string Toml::place() const {
  return fmt::format("{}:{}", file, line);
}

Error Toml::error(std::string_view message) const {
  return bad_input("{}: {}", place(), message);
}

}  // namespace kfeat
