#include "fuzz.hpp"
#include "matrix/plan.hpp"
#include "target/toolchain/inspection.hpp"

namespace kfeat {
namespace {

// Every command prints the input, after what a working compiler says of its version.
class EchoRunner : public Runner {
 public:
  explicit EchoRunner(std::string text) : text_(std::move(text)) {}
  size_t jobs() const override { return 1; }
  void submit(Command /*command*/, Callback done) override {
    done({.code = 0, .out = text_ + "\nkfeat_is a b 12 2 kfeat_end\n", .err = text_});
  }
  void wait() override {}

 private:
  std::string text_;
};

}  // namespace

// The input is what a compiler says of itself under -v and -###, and then a matrix file.
void fuzz(std::string_view input) {
  static TempDir folder;
  // Both may name files, so no path may lead out of the folder.
  std::string text = replace_all(replace_all(input, "/", "_"), "~", "_");
  text = replace_all(replace_all(text, "..", "__"), "_kfeat.o", "_/kfeat.o");
  Console console;
  console.quiet = true;
  Context context({}, console, std::make_unique<EchoRunner>(text));
  try {
    Toolchain toolchain{{"cc"}, {}, folder.path()};
    Inputs inputs;
    inspect_compiler(toolchain, inputs, context);
    require(!toolchain.include_dirs.empty() && contains(text, "End of search list"),
            "a compiler is accepted only with its whole include path");
  } catch (const Error& error) {
    require(error.code() == Exit::broken, "a compiler that cannot be understood is a fault");
  }
  write_file(folder.path() / "matrix.toml", text);
  try {
    for (const auto& cell : read_plan(folder.path() / "matrix.toml", {}, context))
      require(!cell.name.empty(), "a cell has a name");
  } catch (const Error& error) {
    require(error.code() != Exit::bad_input || contains(error.what(), "matrix.toml"),
            "a bad matrix file is refused by name");
  }
}

}  // namespace kfeat
