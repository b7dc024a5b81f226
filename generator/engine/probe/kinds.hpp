#pragma once

#include "base/support/text.hpp"

namespace kfeat {

/// The questions that a probe can ask. To add one, add it here: the build then fails at its missing
/// row in kinds.cpp, and at every other switch that must know it.
enum class Kind {
  header,
  function,
  function_args,
  function_signature,
  arity,
  type,
  member,
  member_signature,
  constant,
  value,
  exported,
  kconfig,
  code,
  source,
  all,
  any,
  gate,
  modalias,
};

/// How the engine answers a kind of probe.
enum class Method {
  header,       ///< It looks along the include path.
  check,        ///< It writes a few statements, which compile only if the answer is yes.
  function,     ///< As `check`, unless the name turns out to be a function-like macro.
  program,      ///< It compiles C that the user wrote.
  exported,     ///< It looks in Module.symvers.
  kconfig,      ///< It looks in the kernel's configuration.
  combination,  ///< It combines the answers of other probes.
  gate,         ///< It tries whether the RDMA stack can be built against.
  modalias,     ///< It looks in depmod's index.
};

/// One row of the table of probe kinds.
struct KindInfo {
  std::string name;    ///< What `kfeat list` calls it.
  std::string key;     ///< The key that asks it; empty if a companion of another kind's key does.
  Strings companions;  ///< The further keys that go with `key`.
  Method method = Method::check;
  std::string question;  ///< The question in words, with the probe's parts in braces.
  std::string no;        ///< In the same form, the reason for a check that does not compile.
  Kind kind = Kind::header;
};

const std::vector<KindInfo>& all_kinds();
const KindInfo& kind_info(Kind kind);

}  // namespace kfeat
