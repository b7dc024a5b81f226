#include "cli/commands.hpp"
#include "cli/matrix_output.hpp"
#include "matrix/run.hpp"

namespace kfeat {
namespace {

class Merge : public Subcommand {
 public:
  void declare(Parser& parser) override {
    parser.arguments("SHARDS", shards_, "The output folders of 'kfeat matrix --shard'");
    output_.declare(parser);
  }

  Exit run(Console& console) override {
    if (shards_.empty()) throw bad_input("merge needs the folders of the shards");
    std::vector<fs::path> folders;
    for (const auto& typed : shards_) folders.push_back(user_path(typed));
    Workshop shop({}, console);
    Matrix matrix = merge_shards(folders, output_.prepare());
    return output_.finish(matrix, shop);
  }

 private:
  Strings shards_;
  MatrixOutput output_;
};

}  // namespace

SubcommandEntry merge_command() {
  return {"merge", "Join the shards of a matrix", "  kfeat merge out-1 out-2 out-3 out-4 -o out",
          std::make_shared<Merge>()};
}

}  // namespace kfeat
