#pragma once

#include <map>

#include "target/toolchain/kbuild.hpp"

namespace kfeat {

struct RecordedCompile {
  fs::path cwd;
  std::string source;  ///< As make spells it.
  Strings flags;
};

/// What Kbuild would do to build a folder's modules. Objects are named from that folder.
struct KbuildRecords {
  std::map<std::string, RecordedCompile> compiles;  ///< By object.
  std::map<std::string, Strings> modules;           ///< The objects that each is linked from.
  Strings extra_symvers;
  bool modpost_only_warns = false;
  std::string failure;  ///< What make said, if one of the folder's own rules failed.
};

/// Runs make in `folder`, with a stand-in for the C compiler that records its command. The C files
/// are really compiled only if some rule of the folder needs their objects.
KbuildRecords record_build(const fs::path& folder, const Kbuild& kbuild, Context& context);

}  // namespace kfeat
