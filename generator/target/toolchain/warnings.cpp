#include "target/toolchain/warnings.hpp"

#include "base/ctext/includes.hpp"

namespace kfeat {

std::string isolated_includes(const Strings& includes) {
  return "#pragma GCC diagnostic push\n" + include_lines(includes) + "#pragma GCC diagnostic pop\n";
}

std::string warning_pragmas(const Toolchain& toolchain, bool fatal) {
  if (toolchain.werror) return "";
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

bool promotes_warnings(std::string_view flag) {
  return flag.starts_with("-Werror") || flag.ends_with("-pedantic-errors");
}

bool more_warnings_decide(const Toolchain& toolchain) {
  return toolchain.werror || std::ranges::any_of(toolchain.pack_flags, promotes_warnings);
}

bool is_promoted_warning(std::string_view message, const Toolchain& toolchain) {
  return !toolchain.hidden_werror.empty() && !more_warnings_decide(toolchain) &&
         is_harmless_but_promoted(message);
}

bool is_harmless_but_promoted(std::string_view message) {
  if (!contains_any(message, {"[-Werror", "[-Wpedantic", "-extension"})) return false;
  // gcc tags it as "[-Werror=name]", and clang as "[-Werror,-Wname]".
  const std::string plain = replace_all(
      replace_all(replace_all(message, "[-Werror=", "[-W"), "[-Werror,", "["), " [-Werror]", "");
  return !is_deciding_warning(plain);
}

const Strings& deciding_warning_tags() {
  static const Strings tags = {"[-Wimplicit-function-declaration",
                               "[-Wincompatible-pointer-types",
                               "[-Wincompatible-function-pointer-types]",
                               "[-Wdiscarded-qualifiers",
                               "[-Wdiscarded-array-qualifiers",
                               "[-Wint-conversion",
                               "[-Wpointer-type-mismatch",
                               "[-Wconditional-type-mismatch",
                               "[-Wdeclaration-missing-parameter-type"};
  return tags;
}

// Before gcc 5, and for some until gcc 14, these warnings have no option. The last is what gcc says
// of an unknown macro at file scope, which is an error to clang.
const Strings& deciding_warning_phrases() {
  static const Strings phrases = {"incompatible pointer type",
                                  " discards ",
                                  "without a cast",
                                  "implicit declaration of function",
                                  "type mismatch in conditional expression",
                                  "parameter names (without types)"};
  return phrases;
}

bool is_deciding_warning(std::string_view message) {
  const bool tagged = message.ends_with(']') && contains(message, " [-W");
  if (tagged) message.remove_prefix(message.rfind(" [-W"));
  return std::ranges::any_of(tagged ? deciding_warning_tags() : deciding_warning_phrases(),
                             [&](const std::string& part) { return contains(message, part); });
}

}  // namespace kfeat
