#include "engine/probe/catalogue.hpp"
#include "engine/probe/pack_file.hpp"
#include "fuzz.hpp"
#include "import/autoconf/configure_script.hpp"
#include "import/checks/pack_text.hpp"

namespace kfeat {
namespace {

std::string record(const Strings& fields) {
  return "\n@kfeat-record@a.m4:1@kfeat-field@" + join(fields, "@kfeat-field@") + "@kfeat-field@";
}

void convert(const std::string& script, const std::string& text) {
  const MarkedScript marked(script + record({"program", "a", text, "-Werror", "shell confdefs"}) +
                            record({"question", "b", "exported", "kfree"}) +
                            record({"result", "a", text}) + record({"result", "b"}) +
                            record({"define", "HAVE_A", "1", text}) +
                            record({"define", "B(x)", text}) + record({"stop", text}));
  std::string pack;
  try {
    pack = pack_text(convert_checks(follow_configure(marked, MarkPlaces({}), {})));
  } catch (const Error& error) {
    require(error.code() == Exit::bad_input, "a script that no shell would take is bad input");
  }
  try {
    order_probes(parse_pack_file(pack, "pack.toml", ""));
  } catch (const Error&) {
    require(false, "an imported pack can be loaded");
  }
}

}  // namespace

// The input is the script around fixed checks, and then the text of the checks in a fixed script.
void fuzz(std::string_view input) {
  if (contains(input, "@kfeat")) return;
  convert(std::string(input), "int main(void) { return HAVE_A; }");
  convert("kfeat_mark_1\nif kfeat_mark_3; then kfeat_mark_5 kfeat_mark_6\nelse kfeat_mark_7\nfi\n",
          std::string(input));
}

}  // namespace kfeat
