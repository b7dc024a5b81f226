#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "engine/clashes.hpp"
#include "report/outputs.hpp"
#include "report/report_json.hpp"
#include "report/terminal.hpp"

namespace kfeat {
namespace {

class Configure : public Subcommand {
 public:
  void declare(Parser& parser) override {
    target_.declare(parser);
    probes_.declare(parser);
    parser.option("-o,--output", output_, "DIR", "Where to write (default: the working directory)");
    parser.option("--prefix", prefix_, "P", "Goes before every macro's name");
    parser.option("--template", templates_, "FILE:OUT",
                  "Also render this jinja2 template; may be repeated");
    parser.flag("--json", json_, "Print the report as JSON");
    run_.declare(parser);
  }

  Exit run(Console& console) override {
    if (!is_identifier(prefix_ + "X"))
      throw bad_input("--prefix: '{}' cannot begin a macro's name", prefix_);
    const EngineKind kind = run_.engine_kind();
    const auto shop = run_.open(console);
    const Probes probes = probes_.load();
    const fs::path folder = user_path(output_.empty() ? "." : output_);
    OutputMaker outputs(parse_templates(templates_, folder), *shop);
    Target target(target_.resolve_for(probes), *shop);
    Report report = Engine(target, kind, *shop).run(probes);
    report.prefix = prefix_;

    if (!json_ && !console.quiet) print_answers(report, console);
    if (json_ && !report.unmet().empty()) console.print(to_json(report).dump());
    report.check_required();
    if (const auto& ofed = target.stack().ofed) check_clashes(report, *ofed, console);
    const Strings written = write_outputs(folder, outputs.make(report));
    if (json_) {
      console.print(to_json(report).dump());
    } else if (!console.quiet) {
      const std::string where = folder == "." ? "" : " in " + folder.string();
      console.print(written.empty() ? fmt::format("the outputs{} are up to date", where)
                                    : fmt::format("wrote {}{}", join(written, ", "), where));
    }
    return Exit::done;
  }

 private:
  TargetFlags target_;
  ProbeFlags probes_;
  RunFlags run_;
  std::string output_;
  std::string prefix_;
  Strings templates_;
  bool json_ = false;
};

}  // namespace

SubcommandEntry configure_command() {
  return {"configure", "Run the probes, and write kfeat_config.h and its companions",
          "  kfeat configure\n"
          "  kfeat configure --with-linux 5.14.0-427.el9.x86_64 --with-o2ib=yes -o build\n"
          "  kfeat configure --probes o2ib --probes ./my-probes.toml CC=\"ccache gcc\"",
          std::make_shared<Configure>()};
}

}  // namespace kfeat
