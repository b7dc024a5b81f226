#include "targets/flags.hpp"

#include "targets/warnings.hpp"

namespace kfeat {

const Strings& unwanted_flag_patterns() {
  static const Strings patterns = words(
      std::string(kWarningFlags) +
      " -fdiagnostics-% -fno-diagnostics-% -fcolor-diagnostics -fansi-escape-codes "
      "-fmessage-length=% -fno-show-% -fshow-% -fcaret-diagnostics -fno-caret-diagnostics "
      "-ftrack-macro-expansion% -fmacro-backtrace-limit=% -fopt-info% -ftime-report -fanalyzer "
      "-save-temps% -fdump-% -fstack-usage -H -v -P -C -CC "
      "-g -g0 -g1 -g2 -g3 -ggdb% -gdwarf% -gsplit-dwarf% -gz% -gline-% -gtoggle -gbtf -gctf% "
      "-fdebug-types-section -femit-struct-debug-% -flto% -fsanitize=cfi% -fsplit-lto-unit "
      "-M -MM -MD -MMD -MG -MP -Wp,-M% -fmodules");
  return patterns;
}

Strings without_unwanted_flags(const Strings& flags) {
  const Strings& patterns = unwanted_flag_patterns();
  Strings kept;
  for (const auto& flag : flags) {
    const auto matches = [&](std::string_view pattern) {
      return pattern.ends_with('%') ? flag.starts_with(pattern.substr(0, pattern.size() - 1))
                                    : flag == pattern;
    };
    // The word after -Xassembler and its like is another program's.
    const bool passed_on = !kept.empty() && kept.back().starts_with("-X");
    if (passed_on || std::ranges::none_of(patterns, matches)) kept.push_back(flag);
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

}  // namespace kfeat
