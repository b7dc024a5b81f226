#include "target/flags.hpp"

namespace kfeat {

const Strings& diagnostic_flag_patterns() {
  static const Strings patterns = words(
      "-w --no-warnings -Wp,-w -Werror -Werror=% -Werror-% "
      "-Wno-error=implicit-function-declaration "
      "-pedantic-errors --pedantic-errors -Wfatal-errors -fmax-errors=% -ferror-limit=% "
      "-fdiagnostics-% -fno-diagnostics-% -fcolor-diagnostics -fansi-escape-codes "
      "-fmessage-length=% -fno-show-% -fshow-% -fcaret-diagnostics -fno-caret-diagnostics "
      "-ftrack-macro-expansion% -fmacro-backtrace-limit=% -fopt-info% -ftime-report -fanalyzer "
      "-save-temps% -fdump-% -fstack-usage -H -v -P -C -CC "
      "-g -g0 -g1 -g2 -g3 -ggdb% -gdwarf% -gsplit-dwarf% -gz% -gline-% -gtoggle -gbtf -gctf% "
      "-fdebug-types-section -femit-struct-debug-% -flto% -fsanitize=cfi% -fsplit-lto-unit "
      "-M -MM -MD -MMD -MG -MP -Wp,-M% -fmodules");
  return patterns;
}

Strings without_diagnostic_flags(const Strings& flags) {
  const Strings& patterns = diagnostic_flag_patterns();
  Strings kept;
  for (const auto& flag : flags) {
    const auto matches = [&](std::string_view pattern) {
      return pattern.ends_with('%') ? flag.starts_with(pattern.substr(0, pattern.size() - 1))
                                    : flag == pattern;
    };
    // The word after -Xassembler and its like is another program's.
    const bool passed_on = !kept.empty() && kept.back().starts_with("-X");
    if (passed_on || std::none_of(patterns.begin(), patterns.end(), matches)) kept.push_back(flag);
  }
  return kept;
}

Strings without_forced_includes(const Strings& flags) {
  Strings kept;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (flags[i] == "-include") {
      ++i;
    } else {
      kept.push_back(flags[i]);
    }
  }
  return kept;
}

std::string first_error(std::string_view output) {
  constexpr size_t kLongest = 1000;
  const auto all = lines(output);
  for (const Strings& signs :
       {Strings{"error:", "Error:", "ERROR:", "Exec format error"},
        Strings{"not found", "No such file", "Permission denied"}, Strings{"***"}}) {
    for (const auto line : all) {
      const auto shown = [&](const std::string& sign) { return contains(line, sign); };
      if (std::any_of(signs.begin(), signs.end(), shown))
        return std::string(trim(line).substr(0, kLongest));
    }
  }
  return all.empty() ? "(it printed nothing)" : std::string(all.back().substr(0, kLongest));
}

}  // namespace kfeat
