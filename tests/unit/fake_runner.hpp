#pragma once

#include <deque>

#include "helpers.hpp"
#include "target/compile/compiler.hpp"

namespace kfeat {

/// A compile that a `FakeRunner` was asked for.
struct FakeCompile {
  Strings argv;
  std::string source;
  fs::path output;

  bool preprocesses() const { return has(argv, "-E"); }
};

/// Starts no process: `reply` plays the compiler.
class FakeRunner : public Runner {
 public:
  size_t jobs() const override { return cores; }
  void submit(Command command, Callback done) override {
    queue_.emplace_back(std::move(command), std::move(done));
  }
  void wait() override {
    while (!queue_.empty()) {
      const auto [command, done] = std::move(queue_.front());
      queue_.pop_front();
      const Strings& argv = command.argv;
      compiles.push_back({argv, read_file(argv.back()), argv[argv.size() - 2]});
      done(reply(compiles.back()));
    }
  }

  size_t cores = 1;
  std::function<Finished(const FakeCompile&)> reply;
  std::vector<FakeCompile> compiles;

 private:
  std::deque<std::pair<Command, Callback>> queue_;
};

/// A compiler for the schedulers to drive. It gives an error for each line with the word BAD, at
/// the place that `#line` gives it, and preprocesses every list of includes to `headers`.
class WithFakeCompiler : public InFolder {
 protected:
  WithFakeCompiler()
      : runner(new FakeRunner), context({}, console, std::unique_ptr<Runner>(runner)) {
    runner->reply = [this](const FakeCompile& job) { return compile(job); };
  }

  Finished compile(const FakeCompile& job) const {
    Finished run{.code = 0};
    std::string file;
    for (const auto line : lines(job.source)) {
      if (line.starts_with("#line")) file = split(line, '"')[1];
      if (line.starts_with("#pragma message"))
        run.err += fmt::format("{}:1:9: note: '#pragma message: {}'\n", file, split(line, '"')[1]);
      if (!contains(line, "BAD")) continue;
      run.err += file + ":1:1: error: bad\n";
      run.code = 1;
    }
    // This program's own file stands in for an object: nothing is read from it but that it is one.
    if (job.preprocesses()) {
      write_file(job.output, headers + job.source);
    } else {
      fs::create_symlink(real_path("/proc/self/exe"), job.output);
    }
    return run;
  }

  std::string headers;
  Console console;
  FakeRunner* runner;
  Context context;
  Toolchain toolchain{.compiler = {"cc"}, .major = 12};
  Compiler compiler{toolchain, nullptr, context};
};

}  // namespace kfeat
