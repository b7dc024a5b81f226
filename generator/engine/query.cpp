#include "engine/query.hpp"

#include "support/hash.hpp"
#include "support/record.hpp"

namespace kfeat {

std::string Query::key() const {
  std::string key;
  key.reserve(text.size() + subject.size() + condition.size() + 32);
  key.append({static_cast<char>('0' + static_cast<int>(ask)),
              static_cast<char>('0' + static_cast<int>(harvest))});
  for (const std::string* part : {&text, &subject, &folder.native(), &condition})
    append_field(key, *part);
  return digest(key);
}

std::string serialize(const Fact& fact) {
  const auto flag = [](bool value) { return value ? "1" : ""; };
  return pack_record({flag(fact.holds), fact.diagnostic, flag(fact.in_header), fact.text,
                      std::to_string(fact.parameters), flag(fact.variadic), pack_record(fact.names),
                      pack_record(fact.opened)});
}

Fact deserialize_fact(std::string_view text) {
  const auto f = record_fields(text, 8);
  return {!f[0].empty(),
          std::string(f[1]),
          !f[2].empty(),
          std::string(f[3]),
          static_cast<int>(parse_integer(f[4]).value_or(0)),
          !f[5].empty(),
          unpack_record(f[6]),
          unpack_record(f[7])};
}

}  // namespace kfeat
