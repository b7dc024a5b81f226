#include "target/make_table.hpp"

#include "target/target.hpp"

namespace kfeat {

Variables read_make_table(const Toml& table) {
  Variables variables;
  for (const auto& entry : table.entries()) {
    const std::string value = entry.type == Toml::Type::integer ? entry.text : entry.string();
    try {
      variables.merge(parse_make_variables({entry.key + "=" + value}));
    } catch (const Error& error) {
      throw entry.error(error.what());
    }
  }
  return variables;
}

}  // namespace kfeat
