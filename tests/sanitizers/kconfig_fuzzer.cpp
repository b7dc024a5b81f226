#include "fuzz.hpp"
#include "target/trees/kernel.hpp"

void kfeat::fuzz(std::string_view input) {
  const std::string text(input);
  const Kernel kernel{.config = Kconfig(text)};
  for (const auto& word : words(replace_all(text, "=", " "))) {
    kernel.option(word);
    if (!kernel.enabled(word)) continue;
    require(contains(text, word + "=y") || contains(text, word + "=m"), "no option is invented");
  }
  kernel.arch();
  release_in_header(text);
  const Kernel later{.config = Kconfig(text + "\nCONFIG_A=m\n# CONFIG_B is not set\n")};
  require(later.enabled("CONFIG_A") && !later.enabled("CONFIG_B"), "the last word counts");
}
