#pragma once

#include <functional>
#include <memory>

#include "support/console.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace CLI {
class App;
}

namespace kfeat {

/// Binds one command's options to variables. It keeps CLI11, which is slow to compile, within one
/// source file.
class Parser {
 public:
  explicit Parser(CLI::App& app) : app_(app) {}

  void flag(const std::string& names, bool& value, const std::string& help);
  void option(const std::string& names, std::string& value, const std::string& type,
              const std::string& help);
  void option(const std::string& names, int& value, const std::string& type,
              const std::string& help);
  /// May be given many times.
  void option(const std::string& names, Strings& values, const std::string& type,
              const std::string& help);
  void argument(const std::string& name, std::string& value, const std::string& help);
  void arguments(const std::string& name, Strings& values, const std::string& help);

 private:
  CLI::App& app_;
};

/// One of kfeat's commands.
class Subcommand {
 public:
  Subcommand() = default;
  Subcommand(const Subcommand&) = delete;
  Subcommand& operator=(const Subcommand&) = delete;
  virtual ~Subcommand() = default;
  virtual void declare(Parser& parser) = 0;
  virtual Exit run(Console& console) = 0;
};

struct SubcommandEntry {
  std::string name;
  std::string summary;  ///< empty for a command that only kfeat itself runs
  std::string examples;
  std::shared_ptr<Subcommand> command;
};

/// Parses the command line and runs the command that it names.
Exit dispatch(const std::vector<SubcommandEntry>& entries, int argc, char** argv, Console& console);

}  // namespace kfeat
