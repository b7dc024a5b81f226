#include "engine/diagnostics.hpp"
#include "engine/verdicts.hpp"
#include "fuzz.hpp"
#include "target/flags.hpp"

void kfeat::fuzz(std::string_view input) {
  const std::string noise(input);
  first_error(noise);
  parse_depfile(noise);
  require(!parse_diagnostics(noise + "\ncc1: out of memory allocating 8 bytes\n").fault.empty(),
          "a fault is seen after any output");

  const Compiled compiled{"", parse_diagnostics(noise + "\nkfeat-probe-1.c:2:3: error: wrong\n")};
  require(!compiled.diagnostics.errors.empty(), "an error is seen after any output");
  for (const size_t size : {1, 3}) {
    for (const auto& verdict : judge_batch(std::vector<Query>(size), compiled))
      require(!verdict.fact || !verdict.fact->holds, "a file with an error proves no yes");
  }
}
