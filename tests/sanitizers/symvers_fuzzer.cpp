#include "base/support/error.hpp"
#include "fuzz.hpp"
#include "target/trees/symvers.hpp"

void kfeat::fuzz(std::string_view input) {
  try {
    const Symvers symvers(std::string(input) + "\n0x7\tlast\tm\tEXPORT_SYMBOL_GPL\tNS\n", "f");
    for (const auto& symbol : symvers.symbols()) {
      const Export* entry = symvers.find(symbol);
      require(entry != nullptr && !entry->module.empty(), "each symbol is found, with its module");
    }
    const Export* last = symvers.find("last");
    require(last != nullptr && last->crc == 7 && last->gpl_only && last->name_space == "NS",
            "no line changes how a later one is read");
    require(symvers.find("absent") == nullptr || contains(input, "absent"),
            "no symbol is invented");
  } catch (const Error& error) {
    require(error.code() == Exit::broken, "a malformed file is a fault");
  }
}
