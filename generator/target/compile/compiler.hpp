#pragma once

#include "target/compile/diagnostics.hpp"
#include "target/toolchain/kbuild.hpp"
#include "target/toolchain/toolchain.hpp"

namespace kfeat {

/// `check` parses the source and writes nothing.
enum class Stage { preprocess, compile, precompile, check };

struct CompileJob {
  std::string source;
  Stage stage = Stage::compile;
  Strings flags;
  /// A precompiled header to start from. It stands for the forced includes too.
  fs::path precompiled;
  bool preprocessed = false;        ///< The source has already been through the preprocessor.
  bool to_standard_output = false;  ///< Keeps the preprocessed text even after an error.
  bool has_markers = false;         ///< The source ends in `kEndMarker`.
  bool has_assembly = false;  ///< The user wrote some, so an assembler's error may be the source's.
  /// Names that are poisoned from the very start, so that any use of one is an error. A precompiled
  /// header must have been built with them.
  Strings unused_names;
  /// A C file to compile where it lies, in place of `source`. Some warnings spare included files.
  fs::path main_file;
};

struct Compiled {
  fs::path output;  ///< It is removed when the job's callback returns, unless that keeps it.
  Diagnostics diagnostics;
  /// Every file that was read. Empty if the compiler stopped before it wrote its dependency file,
  /// or was run through Kbuild.
  std::optional<Strings> dependencies;
  bool succeeded = false;
  mutable bool kept = false;

  /// The output, which then lasts until `discard_output` or the end of the run.
  const fs::path& keep_output() const {
    kept = true;
    return output;
  }
};

/// Removes a job's output, with the folder that it ran in. Does nothing for an empty path.
void discard_output(const fs::path& output);

/// Runs the target's compiler, by its own command or through Kbuild, and tells errors in the source
/// from faults of the toolchain.
class Compiler {
 public:
  using Callback = std::function<void(const Compiled&)>;

  /// With a `kbuild`, every job goes through it.
  Compiler(const Toolchain& toolchain, const Kbuild* kbuild, Context& context);

  const Toolchain& toolchain() const { return toolchain_; }
  const Strings& flags() const { return flags_; }
  Context& context() const { return context_; }
  /// Queues the job on the runner. A fault is thrown as `broken` from the runner's `wait`, unless
  /// there is an `on_fault` to call instead.
  void submit(const CompileJob& job, Callback done, std::function<void()> on_fault = nullptr);
  /// False once the compiler has failed to find a precompiled header, as it does under distcc.
  bool takes_precompiled_headers() const { return takes_precompiled_headers_; }
  /// A shell line that compiles the source with these further flags, and needs no temporary file.
  std::string shell_command(std::string_view source, const Strings& flags) const;

 private:
  /// A job on its way, which may take more than one run of the compiler.
  struct Attempt {
    CompileJob job;
    Callback done;
    std::function<void()> on_fault;
    bool repeated = false;  ///< It has been run again because a header failed.
    /// What the compiler said before the job was given -w, to get it past a wrapper.
    std::optional<Diagnostics> before_silence;
  };

  void start(Attempt attempt);
  void finish(Attempt attempt, const Finished& run, Compiled& compiled);
  bool get_past_wrapper(Attempt& attempt, const Diagnostics& said) const;
  bool has_failed_in_header(const CompileJob& job, const Diagnostics& said) const;
  Command direct_command(const CompileJob& job, const fs::path& folder,
                         const fs::path& output) const;
  Command kbuild_command(const CompileJob& job, const fs::path& folder,
                         const fs::path& output) const;

  const Toolchain& toolchain_;
  const Kbuild* kbuild_;
  Context& context_;
  Strings own_flags_;  ///< The flags that kfeat adds to every compile.
  Strings flags_;      ///< The target's flags without the unwanted ones, and then `own_flags_`.
  bool takes_precompiled_headers_ = true;
};

}  // namespace kfeat
