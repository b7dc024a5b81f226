#pragma once

#include "base/process/process_runner.hpp"
#include "base/support/cache.hpp"
#include "base/support/console.hpp"

namespace kfeat {

struct ContextOptions {
  int jobs = 0;
  int timeout = 300;
  fs::path cache_dir;  ///< Empty for no cache.
  uintmax_t cache_bytes = uintmax_t{256} << 20;

  static auto fields(auto& o) { return std::tie(o.jobs, o.timeout, o.cache_dir, o.cache_bytes); }
};

/// The services that one run of kfeat shares: console, cache, temporary folder and process runner.
class Context {
  // The runner is declared after the folder, so that children end before their folder is removed.
  std::optional<TempDir> scratch_;
  std::unique_ptr<Runner> runner_;

 public:
  /// Without a `fake` runner, commands are run as real processes.
  Context(const ContextOptions& options, Console& output, std::unique_ptr<Runner> fake = nullptr)
      : runner_(fake ? std::move(fake)
                     : std::make_unique<ProcessRunner>(options.jobs, options.timeout)),
        console(output),
        cache(options.cache_dir, options.cache_bytes, output),
        runner(*runner_),
        timeout(options.timeout) {}

  /// The temporary folder. It is made on first use, which a fully cached run never reaches.
  TempDir& scratch() { return scratch_ ? *scratch_ : scratch_.emplace(); }
  /// Announces that the cache lacks something, so that make or the compiler is about to run.
  void on_cache_miss() const {
    if (cache_miss_hook) cache_miss_hook();
  }

  Console& console;
  Cache cache;
  Runner& runner;
  int timeout;  ///< The most seconds that a command, or a wait for a lock, may take.
  std::function<void()> cache_miss_hook;
};

}  // namespace kfeat
