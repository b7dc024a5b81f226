#pragma once

#include "drift/successor.hpp"

namespace kfeat {

/// One step in the tree of probes that the explained probe depends on.
struct Link {
  int depth = 0;
  Condition condition;
  std::string answer;  ///< The answer of the probe that the condition names.
  std::string reason;
  bool met = false;
  bool seen = false;  ///< Listed in `sees`: a no does not skip the probe.
};

/// Something that the target lacks, as an older kernel had it.
struct Former {
  std::string name;
  std::string release;
  std::vector<Declaration> declarations;  ///< For a header, its file with no line or text.
  std::optional<Successor> successor;
};

/// Why a probe got its answer, or what a C name is on the target.
struct Explanation {
  TargetInfo target;
  std::string name;
  std::optional<Result> result;  ///< for a probe
  std::string defined;
  Strings keys;  ///< The probe's keys that change how it is decided.
  std::vector<Link> chain;
  Reproduction compile;
  std::string header;  ///< the one to include, or the file that a `header` probe found
  std::vector<Declaration> declarations;
  Strings shadowed;  ///< Headers of the same names that come later on the include path.
  std::string symbol;
  ExportLookup exported;
  std::string elsewhere;  ///< The header that declares a probe's subject, if its includes do not.
  std::optional<Former> former;
  /// If only an older kernel has the name, the message that says so. The name is still bad input.
  std::string refusal;
};

/// `typed` is one of `probes` or of the built-in packs, with or without a prefix, or else a
/// `CName`. What the target lacks is looked for in the `older` kernel, or if that names no tree, in
/// the older ones that are installed. Throws `bad_input`, with the nearest names, if none has it.
Explanation explain(const std::string& typed, const Probes& probes, Engine& engine,
                    TargetOptions older, Context& context);

}  // namespace kfeat
