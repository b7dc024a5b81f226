#pragma once

#include "base/ctext/preprocessed.hpp"
#include "target/compile/compiler.hpp"

// Compiles that look at a list of includes alone, where plain preprocessing would miss something.
namespace kfeat {

/// Queues the job that preprocesses the includes with -dD. `done` gets the text, unless there was
/// an error. Text that is cut short is thrown as `broken`, since later names would seem absent.
void preprocess_headers(const Strings& includes, Compiler& compiler,
                        std::function<void(const Compiled&, std::string text)> done);
/// As `preprocess_headers`, for includes that follow those of gcc's precompiled `header`. `done`
/// gets only the text that they add. A fault is passed to `on_fault`.
void preprocess_on_top(const fs::path& header, const Strings& includes, Compiler& compiler,
                       std::function<void(const Compiled&, std::string text)> done,
                       const std::function<void()>& on_fault);
/// The output of that job without its start, where gcc repeats the macros of the command line.
std::string past_precompiled_header(std::string text);
/// Queues the job that lists the macros in force after the includes. With `by_compiling` they come
/// from a real compile, which unlike the preprocessor obeys `#pragma GCC optimize`.
void list_final_macros(const Strings& includes, bool by_compiling, Compiler& compiler,
                       std::function<void(const Compiled&, MacroTable)> done);
/// Queues the jobs that find the undeclared functions which the includes call with the warning
/// silenced. gcc says nothing of later calls of those, in a snippet for one.
void find_silenced_calls(const Strings& includes, Compiler& compiler,
                         std::function<void(Strings)> done);

}  // namespace kfeat
