#pragma once

#include "target/toolchain/toolchain.hpp"

// The policy on warnings. A warning does not decide an answer, whatever -Werror the kernel has,
// unless it means that a call is wrong: an implicit declaration, an incompatible pointer, a dropped
// qualifier, or an integer for a pointer. Those are a "no" with every compiler. For a probe with
// `werror`, the compiler's own errors under -Werror decide, and nothing else.
namespace kfeat {

/// The flags that would override the policy, as make patterns. They are taken out of the command,
/// but a probe with `werror` keeps those that promote warnings.
constexpr std::string_view kSilencingFlags =
    "-w --no-warnings -Wp,-w -Wfatal-errors -fmax-errors=% -ferror-limit=%";
constexpr std::string_view kPromotingFlags =
    "-Werror -Werror=% -Werror-% -Wno-error=implicit-function-declaration -pedantic-errors "
    "--pedantic-errors";

/// The flag that is added in their place. It covers the headers too, because gcc reports each
/// undeclared function once: a header's call would hide the snippet's.
constexpr const char* kImplicitCallsAreErrors = "-Werror=implicit-function-declaration";

/// A program whose only fault is a dropped qualifier. That is a mere warning to every compiler, so
/// it is the first to go missing if something silences warnings.
constexpr const char* kDecidingWarningProgram =
    "int *kfeat_canary(const int *p);\nint *kfeat_canary(const int *p) { return p; }";

/// The `#include` lines, wrapped so that a header's `#pragma GCC diagnostic` ends with them. The
/// wrapping also keeps gcc from picking up a precompiled header that lies beside the first one.
std::string isolated_includes(const Strings& includes);
/// The pragmas that go between the includes and the snippet, to turn on the warnings that decide.
/// With `fatal` those are errors, as a person who repeats the compile by hand expects.
std::string warning_pragmas(const Toolchain& toolchain, bool fatal);
/// Whether the flag turns warnings into errors.
bool promotes_warnings(std::string_view flag);
/// Whether the probes' own keys make errors of more warnings than those that always decide.
bool more_warnings_decide(const Toolchain& toolchain);
/// Whether an error with this text is a warning that such a flag has made one, and that would
/// otherwise not decide.
bool is_harmless_but_promoted(std::string_view message);
/// Whether it is that, and the flag is none that a probe has asked for.
bool is_promoted_warning(std::string_view message, const Toolchain& toolchain);
/// Whether a warning with this text is one of those that decide.
bool is_deciding_warning(std::string_view message);
/// What it looks for in a warning that names its option, and in one that names none.
const Strings& deciding_warning_tags();
const Strings& deciding_warning_phrases();

}  // namespace kfeat
