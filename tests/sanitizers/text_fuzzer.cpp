// The small readers of text. Each gets every input, raw and as the content of something well
// formed.
#include "base/ctext/includes.hpp"
#include "base/ctext/independence.hpp"
#include "base/ctext/tokens.hpp"
#include "base/process/shell.hpp"
#include "drift/source/uses.hpp"
#include "fuzz.hpp"
#include "target/compile/diagnostics.hpp"
#include "target/toolchain/kbuild.hpp"
#include "target/toolchain/kbuild_query.hpp"
#include "target/trees/ofed.hpp"

namespace kfeat {
namespace {

void fuzz_shell(const std::string& text) {
  for (const auto& command : shell_split(text).value_or(std::vector<Strings>())) {
    require(!command.empty(), "a command has words");
    require(shell_split(shell_join(command)) == std::vector<Strings>{command},
            "a command splits as before");
  }
  const Strings command = {"cc", text, "-c"};
  require(shell_split(shell_join(command)) == std::vector<Strings>{command},
          "any text stays one word");
}

void fuzz_depfile(const std::string& text) {
  require(has(parse_depfile("p.o: " + text + " \\\n last.h\n"), "last.h"),
          "no text hides a later dependency");
  // Compilers do not agree on how to write these, or cannot write them.
  if (text.find_first_of("\\\n") != std::string::npos) return;
  const std::string name = "/" + text + ".h";
  const std::string written =
      replace_all(replace_all(replace_all(name, "$", "$$"), " ", "\\ "), "#", "\\#");
  require(parse_depfile("p.o: p.c \\\n " + written + "\n") == Strings{"p.c", name},
          "a dependency is read as the compiler wrote it");
}

void fuzz_make_variables(const std::string& text) {
  const auto names = variables_read_by(text + "\n$(ROUND) ${CURLY}\nifdef TESTED\n");
  for (const std::string name : {"ROUND", "CURLY", "TESTED"})
    require(names.contains(name), "no text hides a variable that a later line reads");
  for (const auto& name : variables_read_by(text))
    require(is_identifier(name) && contains(text, name), "no variable is invented");
  try {
    const auto [name, value] = *parse_make_variables({text}).begin();
    require(name + "=" + value == text, "an assignment reaches make as it was typed");
  } catch (const Error& error) {
    require(error.code() == Exit::bad_input, "a bad assignment is bad input");
  }
}

void fuzz_ofed(const std::string& text) {
  static TempDir tree;
  for (const char* folder : {"compat", "debian", "include/rdma"})
    fs::create_directories(tree.path() / folder);
  for (const auto& header : core_rdma_headers()) write_file(tree.path() / "include" / header, "\n");
  write_file(tree.path() / "debian/changelog", text);
  write_file(tree.path() / "configure.mk.kernel", text + "\n\nKVERSION=6.1.0\n");
  write_file(tree.path() / "compat/config.h",
             text + "\n*/\n#define HAVE_LAST 7\n/* #undef HAVE_NONE */\n");
  try {
    const Ofed ofed = Ofed::open(tree.path());
    require(ofed.kernel == "6.1.0", "an OFED's last record counts");
    auto macros = ofed.config_macros();
    require(macros["HAVE_LAST"] == "7" && macros.contains("HAVE_NONE") && !macros["HAVE_NONE"],
            "no line of config.h changes how a later one is read");
  } catch (const Error& error) {
    require(error.code() == Exit::broken, "a malformed OFED is a fault");
  }
}

void fuzz_includes(const std::string& text) {
  for (const auto& reference : header_references(text))
    require(reference.begin < text.size() && reference.end <= text.size(),
            "a place is in the text");
  std::string rest = text;
  take_leading_includes(rest);
  const size_t size = c_tokens(rest).size();
  require(size <= c_tokens(text).size(), "taking the includes adds no tokens");
}

void fuzz_program(const std::string& text) {
  std::string rest = text;
  for (const auto& name : defined_names(take_leading_defines(rest)))
    require(is_identifier(name) && contains(text, name), "no macro is invented");
  const auto scope = file_scope_of(text);
  if (!scope) return;
  const std::string renamed = scope->with_prefix("own_");
  require(is_balanced(c_tokens(renamed)), "a program that may share leaves no bracket open");
  require(c_tokens(renamed).size() == c_tokens(scope->with_prefix("")).size(),
          "renaming neither splits nor joins tokens");
}

void fuzz_module_source(const std::string& text) {
  static TempDir folder;
  write_file(folder.path() / "module.c", text);
  try {
    const Uses uses({folder.path()});
    const SourceFile& file = uses.files.front();
    for (const auto& token : file.tokens) {
      require(token.line == 1 + std::count(file.text.data(), token.text.data(), '\n'),
              "a token has the number of its line");
    }
    const auto rows = split(file.text, '\n');
    for (const auto& [name, places] : uses.names) {
      for (const Use& use : places)
        require(contains(rows.at(use.line - 1), words(name).back()), "a name is on its line");
    }
  } catch (const Error& error) {
    require(error.code() == Exit::bad_input, "a file that is not text is bad input");
  }
}

}  // namespace

void fuzz(std::string_view input) {
  const std::string text(input);
  fuzz_shell(text);
  fuzz_depfile(text);
  fuzz_make_variables(text);
  fuzz_ofed(text);
  fuzz_includes(text);
  fuzz_program(text);

  fuzz_module_source(text);
}

}  // namespace kfeat
