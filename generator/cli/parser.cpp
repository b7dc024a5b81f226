#include "cli/parser.hpp"

#include <CLI/CLI.hpp>

#include "cli/project_file.hpp"

namespace kfeat {
namespace {

constexpr const char* kFooter = R"(Examples:
  kfeat configure                          probe the running kernel's RDMA stack
  kfeat configure --help                   a command's options and examples

Exit status: 0 done, 1 a finding, 2 bad usage or input, 3 no answer can be had.)";

Strings long_names(const CLI::App& app) {
  Strings names;
  for (const auto* option : app.get_options()) {
    for (const auto& name : option->get_lnames()) names.push_back("--" + name);
  }
  return names;
}

// CLI11 leaves the words that it does not know, so that the nearest known one can be named.
void refuse_extras(const CLI::App& app, const Strings& known, std::string_view help) {
  for (const auto& word : app.remaining()) {
    if (word == "--") continue;
    const std::string name = word.substr(0, word.find('='));
    const char* what = word.starts_with('-')         ? "option"
                       : app.get_parent() != nullptr ? "argument"
                                                     : "command";
    throw bad_input("unknown {} '{}'{}\nsee '{}'", what, name, did_you_mean(name, known), help);
  }
}

void apply_project_file(CLI::App& app) {
  const auto given = [&](const std::string& key) {
    const CLI::Option* option = app.get_option_no_throw("--" + key);
    return option != nullptr && option->count() > 0;
  };
  const auto takes = [&](const std::string& key) {
    return app.get_option_no_throw("--" + key) != nullptr;
  };
  if (!takes("probes") && !takes("with-linux")) return;
  // Only for configure does the project's output folder hold what the command writes.
  const bool configuring = app.get_name() == "configure";
  for (const auto& [key, values] : project_defaults(given)) {
    if (!takes(key) || (key == "output" && !configuring)) continue;
    CLI::Option* option = app.get_option("--" + key);
    option->add_result(values);
    option->run_callback();
  }
}

}  // namespace

void Parser::flag(const std::string& names, bool& value, const std::string& help) {
  app_.add_flag(names, value, help);
}

void Parser::option(const std::string& names, std::string& value, const std::string& type,
                    const std::string& help) {
  app_.add_option(names, value, help)->type_name(type)->take_last();
}

void Parser::option(const std::string& names, int& value, const std::string& type,
                    const std::string& help) {
  const auto is_count = [](const std::string& text) {
    return parse_count(text) ? "" : "'" + text + "' is not a whole number from 1 to 1000000";
  };
  app_.add_option(names, value, help)->type_name(type)->take_last()->check(is_count);
}

void Parser::option(const std::string& names, std::optional<std::string>& value,
                    const std::string& type, const std::string& help) {
  const auto take = [&value](const Strings& words) {
    value = words.empty() ? "" : words.back();
    return true;
  };
  app_.add_option(names, CLI::callback_t(take), help)->type_name(type)->expected(0, 1)->take_last();
}

void Parser::option(const std::string& names, Strings& values, const std::string& type,
                    const std::string& help) {
  app_.add_option(names, values, help)->type_name(type)->allow_extra_args(false);
}

void Parser::argument(const std::string& name, std::string& value, const std::string& help) {
  app_.add_option(name, value, help)->type_name("")->required();
}

void Parser::arguments(const std::string& name, Strings& values, const std::string& help) {
  app_.add_option(name, values, help)->type_name("");
}

Exit dispatch(const std::vector<Subcommand>& entries, int argc, char** argv, Console& console) {
  CLI::App app("Asks kernel and OFED headers what they offer, and writes a config header.",
               "kfeat");
  app.set_version_flag("--version", "kfeat " KFEAT_VERSION);
  app.allow_extras()->require_subcommand(0, 1)->footer(kFooter);
  Strings names = long_names(app);
  for (const auto& entry : entries) {
    CLI::App* sub =
        app.add_subcommand(entry.name, entry.summary)->footer("Examples:\n" + entry.examples);
    if (entry.summary.empty()) sub->group("");
    names.push_back(entry.name);
  }
  const auto parse_words = [&] {
    app.parse(argc, argv);
    refuse_extras(app, names, "kfeat --help");
  };
  try {
    for (const std::string& word : Strings(argv + 1, argv + argc)) {
      const auto entry = std::ranges::find(entries, word, &Subcommand::name);
      if (entry == entries.end()) continue;
      CLI::App& sub = *app.get_subcommand(word);
      Parser parser(sub, [&] {
        sub.add_flag("-q,--quiet", console.quiet, "Print errors only");
        sub.add_flag("-v,--verbose", console.verbose,
                     "Show each command, and the reason for each no");
        parse_words();
        refuse_extras(sub, long_names(sub), "kfeat " + word + " --help");
        apply_project_file(sub);
      });
      return entry->run(parser, console);
    }
    parse_words();
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    throw bad_input("{}\nsee 'kfeat COMMAND --help'", error.what());
  }
  throw bad_input("no command was given\n{}", app.help());
}

}  // namespace kfeat
