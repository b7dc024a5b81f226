#pragma once

#include "engine/diagnostics.hpp"
#include "engine/query.hpp"
#include "target/kbuild.hpp"
#include "target/toolchain.hpp"

namespace kfeat {

enum class Stage { preprocess, compile, precompile };

struct Job {
  std::string source;
  Stage stage = Stage::compile;
  Strings flags;
  fs::path precompiled;  ///< a precompiled header that stands for the forced includes, and more
  bool preprocessed = false;        ///< the source has been through the preprocessor
  bool to_standard_output = false;  ///< keep what was preprocessed even after an error
};

struct Compiled {
  fs::path output;
  Diagnostics diagnostics;
  /// Every file read, where the compiler was called directly and got as far as to say.
  Strings dependencies;
  bool listed = false;  ///< it did say
};

/// Runs the target's compiler, by its own command or through Kbuild, and tells a source's errors
/// from the toolchain's faults.
class Compiler {
 public:
  using Callback = std::function<void(const Compiled&)>;

  /// With a `kbuild`, every job goes through it.
  Compiler(const Toolchain& toolchain, const Kbuild* kbuild, Workshop& shop);

  const Toolchain& toolchain() const { return toolchain_; }
  /// Queues the job on the runner. A fault is thrown as `broken` from the runner's `wait`, unless
  /// there is an `on_fault` to call instead.
  void submit(const Job& job, Callback done, std::function<void()> on_fault = nullptr);
  /// A shell line that repeats the query's compile, and needs no temporary file.
  std::string repeat_command(const Query& query) const;

 private:
  Command direct_command(const Job& job, const fs::path& folder, const fs::path& output) const;
  Command kbuild_command(const Job& job, const fs::path& folder, const fs::path& output) const;
  std::string piped_command(std::string_view source, const Strings& flags) const;

  const Toolchain& toolchain_;
  const Kbuild* kbuild_;
  Workshop& shop_;
  Strings own_flags_;
  Strings flags_;  ///< the target's, less those that both engines remove, and then kfeat's own
};

}  // namespace kfeat
