#include "target/compile/compiler.hpp"

#include "base/ctext/includes.hpp"
#include "base/process/shell.hpp"
#include "target/toolchain/flags.hpp"
#include "target/toolchain/warnings.hpp"

namespace kfeat {
namespace {

// Why a run gives no answer about its source; empty if it gives one.
std::string fault_of(const Finished& run, const CompileJob& job, const Compiled& compiled,
                     const Toolchain& toolchain, int failure_code) {
  const Diagnostics& said = compiled.diagnostics;
  if (!run.exited()) return run.trouble;
  if (!said.fault.empty()) return "failed: " + said.fault;
  if (run.ok() && job.stage != Stage::check && !is_file(compiled.output))
    return "reported success, but wrote no output";
  if (run.ok() && job.has_markers && !said.reached_end)
    return "does not report wrong code, or its messages are cut short";
  if (run.ok()) return "";
  if (!said.assembler_error.empty() && !job.has_assembly)
    return "wrote assembly that its assembler refuses: " + said.assembler_error;
  const auto error = std::ranges::find(said.errors, false, &Diagnostic::warning);
  if (run.code != failure_code || error == said.errors.end() || !run.err.ends_with('\n'))
    return fmt::format("{}: {}", run.status(), first_error(run.err));
  if (std::ranges::any_of(said.errors, [&](const auto& e) {
        return !e.warning && !is_promoted_warning(e.line, toolchain);
      }))
    return "";
  return fmt::format(
      "is given {} by a wrapper or a file of flags, so a harmless warning would decide: {}",
      toolchain.hidden_werror, error->line);
}

// The files in a dependency file, but for the job's own. Nothing if it is missing or cut short.
std::optional<Strings> read_dependencies(const fs::path& folder, const Toolchain& toolchain) {
  const std::string text = try_read(folder / "dependencies").value_or("");
  if (!text.ends_with('\n') || text.ends_with("\\\n")) return std::nullopt;
  Strings files;
  const std::string scratch = folder.parent_path().native() + "/";
  for (const auto& file : parse_depfile(text)) {
    if (!file.starts_with(scratch)) files.push_back(toolchain.resolve(file));
  }
  return files;
}

std::string advice_for(const Finished& run) {
  if (contains(run.err, "No space left")) return "free some space, or point TMPDIR elsewhere";
  if (run.ending == Ending::timed_out) return "see why the compiler hangs, or raise --timeout";
  if (contains(run.err, "Permission denied")) return "make that file readable to this user";
  if (run.ending == Ending::killed || contains_any(run.err, {"Killed", "memory"})) {
    return "if memory ran out, try again with a lower -j";
  }
  if (contains(run.err, "Assembler messages")) return "use binutils that suit this compiler";
  if (run.ok() || contains(run.err, "[-Werror"))
    return "take -w, -Werror, or whatever hides its output, out of the compiler's wrapper";
  return "run the command to see the whole fault, or pass another compiler as CC=...";
}

}  // namespace

// What cannot be removed now goes with the temporary folder.
void discard_output(const fs::path& output) {
  std::error_code ignored;
  if (!output.empty()) fs::remove_all(output.parent_path(), ignored);
}

Compiler::Compiler(const Toolchain& toolchain, const Kbuild* kbuild, Context& context)
    : toolchain_(toolchain),
      kbuild_(kbuild),
      context_(context),
      own_flags_(diagnostic_flags(toolchain)),
      flags_(compile_flags(toolchain)) {
  append(flags_, own_flags_);
}

Command Compiler::direct_command(const CompileJob& job, const fs::path& folder,
                                 const fs::path& output) const {
  const fs::path source = folder / fmt::format("{}.{}", kProbeStem,
                                               job.stage == Stage::precompile ? "h"
                                               : job.preprocessed             ? "i"
                                                                              : "c");
  write_file(source, job.source);
  Command command{.argv = toolchain_.compiler, .cwd = toolchain_.cwd};
  // Collecting garbage takes gcc a tenth of a parse, and saves little in a file of declarations.
  if (!toolchain_.clang) command.argv.emplace_back("--param=ggc-min-heapsize=524288");
  if (job.precompiled.empty() && !job.unused_names.empty()) {
    write_file(folder / "unused.h",
               fmt::format("#pragma GCC poison {}\n", join(job.unused_names, " ")));
    append(command.argv, {"-include", folder / "unused.h"});
  }
  if (job.precompiled.empty()) {
    append(command.argv, job.preprocessed ? without_forced_includes(flags_) : flags_);
  } else {
    append(command.argv, without_forced_includes(flags_));
    append(command.argv, toolchain_.clang
                             ? Strings{"-include-pch", job.precompiled}
                             : Strings{"-include", fs::path(job.precompiled).replace_extension()});
  }
  append(command.argv, job.flags);
  if (job.stage == Stage::precompile) append(command.argv, {"-x", "c-header"});
  if (job.stage == Stage::check) command.argv.emplace_back("-fsyntax-only");
  append(command.argv,
         {"-MD", "-MF", folder / "dependencies", job.stage == Stage::preprocess ? "-E" : "-c", "-o",
          job.to_standard_output ? "-" : output, job.main_file.empty() ? source : job.main_file});
  command.env = tool_environment(folder);
  return command;
}

Command Compiler::kbuild_command(const CompileJob& job, const fs::path& folder,
                                 const fs::path& output) const {
  Strings flags = added_flags(toolchain_);
  append(flags, own_flags_);
  append(flags, job.flags);
  const std::string rules = fmt::format(
      "kfeat_unwanted := {}\n"
      "kfeat_drop = $(if $(filter $(kfeat_unwanted),$($1)),"
      "$(eval override $1 := $$(filter-out $$(kfeat_unwanted),$$($1))))\n"
      "$(foreach name,CC CPP NOSTDINC_FLAGS LINUXINCLUDE KBUILD_CPPFLAGS KBUILD_CFLAGS "
      "EXTRA_CFLAGS "
      "ccflags-y KBUILD_CFLAGS_MODULE CFLAGS_MODULE MODFLAGS,$(call kfeat_drop,$(name)))\n"
      "CFLAGS_{}.o := {}\n",
      join(unwanted_flag_patterns(toolchain_.werror), " "), kProbeStem,
      make_escape(shell_join(flags)));
  return kbuild_->prepare(folder, job.source, output.extension().string(), rules);
}

void Compiler::submit(const CompileJob& job, Callback done, std::function<void()> on_fault) {
  context_.on_cache_miss();
  start({job, std::move(done), std::move(on_fault)});
}

void Compiler::start(Attempt attempt) {
  const CompileJob& job = attempt.job;
  const fs::path folder = context_.scratch().make_folder();
  constexpr std::array kSuffixes = {".i", ".o", ".h.gch", ".o"};
  const fs::path output =
      folder / fmt::format("{}{}", kProbeStem, kSuffixes.at(static_cast<size_t>(job.stage)));
  Command command = kbuild_ != nullptr && !job.preprocessed ? kbuild_command(job, folder, output)
                                                            : direct_command(job, folder, output);
  context_.runner.submit(std::move(command),
                         [=, this, attempt = std::move(attempt)](const Finished& run) mutable {
                           if (attempt.job.to_standard_output) write_file(output, run.out);
                           Compiled compiled{output, parse_diagnostics(run.err),
                                             read_dependencies(folder, toolchain_), run.ok()};
                           finish(std::move(attempt), run, compiled);
                           if (!compiled.kept) discard_output(output);
                         });
}

// Some trees run the compiler through a script that fails on any warning. If all that decides has
// been heard, the job is silenced to get its output. Otherwise that one warning is turned off.
// Returns false if neither can be done.
bool Compiler::get_past_wrapper(Attempt& attempt, const Diagnostics& said) const {
  CompileJob& job = attempt.job;
  if (said.last_warning.empty() || attempt.before_silence ||
      !std::ranges::all_of(said.errors, &Diagnostic::warning))
    return false;
  const bool heard = said.reached_end || job.stage == Stage::preprocess ||
                     job.stage == Stage::precompile ||
                     std::ranges::any_of(said.errors, &Diagnostic::after_includes);
  if (heard && !toolchain_.werror) {
    attempt.before_silence = said;
    job.has_markers = false;
    job.flags.emplace_back("-w");
    return true;
  }
  const size_t tag = said.last_warning.rfind(" [-W");
  if (tag == std::string::npos) return false;
  const std::string name = said.last_warning.substr(tag + 4);
  const std::string flag = "-Wno-" + name.substr(0, name.find_first_of("=]"));
  if (has(job.flags, flag)) return false;
  job.flags.push_back(flag);
  return true;
}

// Whether the first error is a header's own, or says that a header is missing which is there now.
bool Compiler::has_failed_in_header(const CompileJob& job, const Diagnostics& said) const {
  const auto error = std::ranges::find(said.errors, false, &Diagnostic::warning);
  if (error == said.errors.end() || !job.main_file.empty()) return false;
  const auto opened_it = [&](const auto& entry) { return entry.first == error->file; };
  const auto is_there = [&](const std::string& name) {
    return toolchain_.find_header(name).has_value();
  };
  return !error->after_includes || std::ranges::any_of(said.opened, opened_it) ||
         std::ranges::any_of(said.missing, is_there);
}

void Compiler::finish(Attempt attempt, const Finished& run, Compiled& compiled) {
  const CompileJob& job = attempt.job;
  Diagnostics& said = compiled.diagnostics;
  said.has_markers = job.has_markers;
  if (has(said.missing, fs::path(job.precompiled).replace_extension().native())) {
    takes_precompiled_headers_ = false;
    said.fault = "it does not find a precompiled header";
  }
  const int failure_code = kbuild_ != nullptr && !job.preprocessed ? 2 : 1;
  if (run.code == failure_code && get_past_wrapper(attempt, said)) return start(std::move(attempt));
  const std::string fault = fault_of(run, job, compiled, toolchain_, failure_code);
  if (!fault.empty() && attempt.on_fault) return attempt.on_fault();
  if (!fault.empty()) {
    throw broken("the compiler {}\nfix: {}\ncommand: {}", fault, advice_for(run),
                 shell_command(include_lines(included_headers(job.source)), job.flags));
  }
  // A header may be away for a moment, during a package upgrade or on a network mount.
  if (!run.ok() && !attempt.before_silence && has_failed_in_header(job, said) &&
      !std::exchange(attempt.repeated, true))
    return start(std::move(attempt));
  // After a success, whatever looks like an error is only text that a message of the source quotes.
  if (run.ok()) std::erase_if(said.errors, [](const auto& error) { return !error.warning; });
  if (attempt.before_silence) {
    for (auto& error : said.errors) error.after_includes = error.after_parsing = true;
    append(attempt.before_silence->errors, said.errors);
    said = std::move(*attempt.before_silence);
  }
  // A warning that -Werror has left alone does not decide.
  if (toolchain_.werror)
    std::erase_if(said.errors, [](const auto& error) { return error.warning; });
  attempt.done(compiled);
}

std::string Compiler::shell_command(std::string_view source, const Strings& flags) const {
  Strings print = {"printf", "%s\\n"};
  for (const auto line : lines(source)) print.emplace_back(line);
  Strings argv = toolchain_.compiler;
  append(argv, flags_);
  append(argv, flags);
  append(argv, {"-c", "-o", "/dev/null", "-x", "c", "-"});
  return fmt::format("(cd {} && {} | {})", shell_quote(toolchain_.cwd.native()), shell_join(print),
                     shell_join(argv));
}

}  // namespace kfeat
