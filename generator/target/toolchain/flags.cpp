#include "target/toolchain/flags.hpp"

#include "target/toolchain/warnings.hpp"

namespace kfeat {

Strings unwanted_flag_patterns(bool keep_promoting) {
  return words(
      fmt::format("{} {}", kSilencingFlags, keep_promoting ? "" : kPromotingFlags) +
      " -fdiagnostics-% -fno-diagnostics-% -fcolor-diagnostics -fansi-escape-codes "
      "-fmessage-length=% -fno-show-% -fshow-% -fcaret-diagnostics -fno-caret-diagnostics "
      "-ftrack-macro-expansion% -fmacro-backtrace-limit=% -fopt-info% -ftime-report -fanalyzer "
      "-save-temps% -fdump-% -fstack-usage -H -v -P -C -CC "
      "-g -g0 -g1 -g2 -g3 -ggdb% -gdwarf% -gsplit-dwarf% -gz% -gline-% -gtoggle -gbtf -gctf% "
      "-fdebug-types-section -femit-struct-debug-% -flto% -fsanitize=cfi% -fsplit-lto-unit "
      "-M -MM -MD -MMD -MG -MP -Wp,-M% -fmodules");
}

Strings without_unwanted_flags(const Strings& flags, bool keep_promoting) {
  const Strings patterns = unwanted_flag_patterns(keep_promoting);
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

Strings added_flags(const Toolchain& toolchain) {
  Strings flags = toolchain.adds_werror ? Strings{"-Werror"} : Strings();
  append(flags, without_unwanted_flags(toolchain.pack_flags, true));
  return flags;
}

Strings compile_flags(const Toolchain& toolchain) {
  Strings flags = without_unwanted_flags(toolchain.flags, toolchain.werror);
  append(flags, added_flags(toolchain));
  return flags;
}

Strings diagnostic_flags(const Toolchain& toolchain) {
  Strings flags = {"-fmessage-length=0", "-fdiagnostics-show-option"};
  if (!toolchain.werror) flags.insert(flags.begin(), kImplicitCallsAreErrors);
  if (toolchain.clang) {
    append(flags, {"-ferror-limit=0", "-fno-caret-diagnostics", "-fno-spell-checking",
                   "-fno-crash-diagnostics"});
  } else if (std::pair(toolchain.major, toolchain.minor) >= std::pair(4, 8)) {
    append(flags, {kNoMacroTracking, "-fno-diagnostics-show-caret"});
    // The cache must watch a header where it was found, not where a link leads today.
    flags.emplace_back("-fno-canonical-system-headers");
  }
  return flags;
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
