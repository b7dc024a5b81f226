#include "base/support/error.hpp"
#include "engine/evaluate/snippets.hpp"
#include "engine/probe/catalogue.hpp"
#include "engine/probe/pack_file.hpp"
#include "engine/query/source.hpp"
#include "fuzz.hpp"

void kfeat::fuzz(std::string_view input) {
  if (contains(input, "source")) return;  // it would read whatever file it names
  try {
    for (const auto& probe : order_probes(parse_pack_file(input, "pack.toml", ""))) {
      require(is_identifier(probe.name) && !describe(probe).empty(), "a probe has a name");
      job_for(std::vector{check_query(probe)}, {});
      job_for(std::vector{program_query(probe)}, {});
    }
  } catch (const Error& error) {
    require(error.code() == Exit::bad_input && contains(error.what(), ".toml:"),
            "a bad pack is refused with its file and line");
  }
}
