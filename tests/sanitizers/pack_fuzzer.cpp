#include "engine/snippets.hpp"
#include "engine/source.hpp"
#include "fuzz.hpp"
#include "probe/catalogue.hpp"
#include "probe/pack_file.hpp"
#include "support/error.hpp"

void kfeat::fuzz(std::string_view input) {
  if (contains(input, "source")) return;  // it would read whatever file it names
  try {
    for (const auto& probe : order_probes(parse_pack_file(input, "pack.toml", ""))) {
      require(is_identifier(probe.name) && !describe(probe).empty(), "a probe has a name");
      if (is_declarative(probe.kind) || probe.kind == Kind::code)
        build_source({main_query(probe)}, {});
    }
  } catch (const Error& error) {
    require(error.code() == Exit::bad_input && contains(error.what(), ".toml:"),
            "a bad pack is refused with its file and line");
  }
}
