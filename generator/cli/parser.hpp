#pragma once

#include <functional>

#include "base/support/console.hpp"
#include "base/support/error.hpp"
#include "base/support/text.hpp"

namespace CLI {
class App;
}

namespace kfeat {

/// Binds one command's options to variables. It keeps CLI11, which is slow to compile, within one
/// source file.
class Parser {
 public:
  Parser(CLI::App& app, std::function<void()> parse_all) : parse(std::move(parse_all)), app_(app) {}

  /// Reads the command line and kfeat.toml into the variables that have been bound.
  const std::function<void()> parse;

  void flag(const std::string& names, bool& value, const std::string& help);
  void option(const std::string& names, std::string& value, const std::string& type,
              const std::string& help);
  void option(const std::string& names, int& value, const std::string& type,
              const std::string& help);
  /// The option may stand without a value, and `value` is then an empty string.
  void option(const std::string& names, std::optional<std::string>& value, const std::string& type,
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
struct Subcommand {
  std::string name;
  std::string summary;  ///< empty for a command that only kfeat itself runs
  std::string examples;
  Exit (*run)(Parser& parser, Console& console);
};

/// Parses the command line and runs the command that it names.
Exit dispatch(const std::vector<Subcommand>& entries, int argc, char** argv, Console& console);

}  // namespace kfeat
