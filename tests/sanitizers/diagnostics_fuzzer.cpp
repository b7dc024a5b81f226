#include "engine/query/attribution.hpp"
#include "fuzz.hpp"
#include "target/compile/diagnostics.hpp"

void kfeat::fuzz(std::string_view input) {
  const std::string noise(input);
  first_error(noise);
  parse_depfile(noise);
  require(!parse_diagnostics(noise + "\ncc1: out of memory allocating 8 bytes\n").fault.empty(),
          "a fault is seen after any output");

  const Diagnostics said = parse_diagnostics(noise + "\nkfeat-probe-1.c:2:3: error: wrong\n");
  require(!said.errors.empty(), "an error is seen after any output");
  for (const size_t size : {1, 3}) {
    for (const auto& outcome : attribute_errors(size, said))
      require(!std::holds_alternative<Passed>(outcome), "a file with an error proves no yes");
  }
}
