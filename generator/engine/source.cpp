#include "engine/source.hpp"

#include <fmt/core.h>

namespace kfeat {
namespace {

constexpr std::string_view kProbeLabel = "kfeat-probe-";
constexpr std::string_view kHarvestLabel = "kfeat-harvest-";
constexpr std::string_view kCheckFunction = "kfeat_check_";
constexpr std::string_view kFrameLine = "#line 1 \"kfeat-frame.c\"\n";

std::string label(std::string_view stem, size_t index) {
  return fmt::format("#line 1 \"{}{}.c\"\n", stem, index);
}

// These follow the includes, so that a header's own warnings count as they do in the module.
std::string warning_pragmas(const Toolchain& toolchain, bool fatal) {
  Strings deciding;
  Strings harmless;  // errors by default in newer compilers, which must answer as older ones do
  if (toolchain.clang) {
    deciding = {"incompatible-pointer-types", "int-conversion", "pointer-type-mismatch"};
    harmless = {"implicit-int", "return-type"};
  } else if (toolchain.major >= 5) {
    deciding = {"incompatible-pointer-types", "int-conversion", "discarded-qualifiers",
                "discarded-array-qualifiers"};
    if (toolchain.major >= 14) harmless = {"implicit-int", "return-mismatch"};
  }
  std::string text = "#pragma GCC diagnostic error \"-Wimplicit-function-declaration\"\n";
  for (const auto& name : deciding) {
    text += fmt::format("#pragma GCC diagnostic {} \"-W{}\"\n", fatal ? "error" : "warning", name);
  }
  for (const auto& name : harmless)
    text += fmt::format("#pragma GCC diagnostic ignored \"-W{}\"\n", name);
  return text;
}

std::string harvest_lines(const Query& query, size_t index) {
  if (query.harvest == Harvest::value) {
    return fmt::format(
        "{0}const unsigned long long kfeat_value_{1}[2] __attribute__((__section__(\"{2}\"))) = "
        "{{ ({3}), ({3}) < 0 }};\n",
        label(kHarvestLabel, index), index, value_section(index), query.subject);
  }
  if (query.needs_dwarf()) {
    // A bit-field's subject is "PARENT.member"; the debugging information has the member's type.
    const size_t end =
        query.harvest == Harvest::bit_field ? query.subject.rfind('.') : std::string::npos;
    return fmt::format("{}__typeof__({}) *{};\n", label(kHarvestLabel, index),
                       query.subject.substr(0, end), type_variable(index));
  }
  return "";
}

// In a shared file the function stores its condition, and so is emitted. Should just that fail,
// the query is asked again alone.
std::string check_function(const Query& query, size_t index, bool shared) {
  if (!shared || query.condition.empty()) {
    return fmt::format("static inline void {}{}(void) {{\n{}\n}}\n", kCheckFunction, index,
                       statements_of(query));
  }
  return fmt::format(
      "static __attribute__((__used__)) void {}{}(void) {{\n{}enum {{ kfeat_holds = {} }};\n{}"
      "static const unsigned long long kfeat_value[2] "
      "__attribute__((__used__, __section__(\"{}\"))) = {{ kfeat_holds }};\n}}\n",
      kCheckFunction, index, query.text, query.condition, label(kHarvestLabel, index),
      value_section(index));
}

// Each check has a function of its own. Between them stand an enumerator, which is used at the end,
// and a function, which only file scope can hold. If error recovery swallows one, or a macro leaves
// a bracket open around it, that is an error in the frame, and no error in the file is trusted.
std::string checks(const std::vector<Query>& queries) {
  std::string text;
  std::string harvests;
  std::string roll_call;
  for (size_t i = 0; i < queries.size(); ++i) {
    if (queries[i].is_includes_check()) continue;
    text += label(kProbeLabel, i) + check_function(queries[i], i, queries.size() > 1);
    harvests += harvest_lines(queries[i], i);
    if (queries.size() == 1) continue;
    text +=
        fmt::format("{0}enum {{ kfeat_end_{1} }};\nstatic inline void kfeat_fence_{1}(void) {{}}\n",
                    kFrameLine, i);
    roll_call += fmt::format("enum {{ kfeat_seen_{0} = kfeat_end_{0} }};\n", i);
  }
  if (!roll_call.empty()) text.append(kFrameLine).append(roll_call);
  return text + harvests;
}

}  // namespace

std::string include_lines(const Strings& includes) {
  std::string text;
  for (const auto& name : includes) text += fmt::format("#include <{}>\n", name);
  return text;
}

std::string fenced_include_lines(const Strings& includes) {
  return fmt::format("#pragma GCC diagnostic push\n{}#pragma GCC diagnostic pop\n",
                     include_lines(includes));
}

std::string statements_of(const Query& query) {
  if (query.condition.empty()) return query.text;
  return query.text + must_hold("has_this_type", query.condition);
}

// An array type of negative size, since the oldest compilers lack _Static_assert.
std::string must_hold(std::string_view name, std::string_view condition) {
  return fmt::format("typedef char kfeat_{}[{} ? 1 : -1] __attribute__((__unused__));", name,
                     condition);
}

std::string build_source(const std::vector<Query>& queries, const Toolchain& toolchain,
                         size_t precompiled, bool fatal) {
  const Query& first = queries.at(0);
  std::string text = std::string(kFrameLine) +
                     fenced_include_lines({first.includes.begin() + static_cast<long>(precompiled),
                                           first.includes.end()});
  if (first.ask == Ask::expansion) {
    for (size_t i = 0; i < queries.size(); ++i) {
      text += fmt::format("{0}{1} {2}\n{1}\n", label(kProbeLabel, i), expansion_marker(i),
                          queries[i].text);
    }
    return text;
  }
  // A header that ends inside a declaration or a block fails here, not in the first snippet.
  text += "static inline void kfeat_after_includes(void) {}\n" + warning_pragmas(toolchain, fatal);
  if (first.ask == Ask::program) return text + label(kProbeLabel, 0) + first.text + "\n";
  return text + checks(queries);
}

std::optional<Owner> owner_of(std::string_view file) {
  for (const auto stem : {kProbeLabel, kHarvestLabel}) {
    if (!file.starts_with(stem) || !file.ends_with(".c")) continue;
    if (const auto index = parse_integer(file.substr(stem.size(), file.size() - stem.size() - 2))) {
      return Owner{static_cast<size_t>(*index), stem == kHarvestLabel};
    }
  }
  return std::nullopt;
}

bool is_label(std::string_view file) {
  return file.starts_with("kfeat-");
}

std::string label_of_function(std::string_view function) {
  if (!function.starts_with(kCheckFunction)) return "";
  return fmt::format("{}{}.c", kProbeLabel, function.substr(kCheckFunction.size()));
}

std::string value_section(size_t index) {
  return fmt::format(".kfeat.value.{}", index);
}

std::string type_variable(size_t index) {
  return fmt::format("kfeat_type_{}", index);
}

std::string expansion_marker(size_t index) {
  return fmt::format("kfeat_expansion_{}_", index);
}

}  // namespace kfeat
