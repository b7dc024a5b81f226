#pragma once

#include "cli/parser.hpp"
#include "engine/evaluate/engine.hpp"

// The groups of options that several commands share.
namespace kfeat {

struct ReposFlag {
  void declare(Parser& parser);
  Strings resolve() const;

  Strings typed;
};

struct TargetFlags {
  void declare(Parser& parser);
  /// The options that hold for all of the targets that a command's arguments name.
  void declare_for_many(Parser& parser);
  /// Takes the VAR=value words out of those arguments, and gives the rest.
  Strings take_variables(const Strings& typed);
  TargetOptions resolve() const;
  /// As `resolve`, and with no kernel if neither these probes nor the flags are about one.
  TargetOptions resolve_for(const Probes& probes) const;

  Strings linux_trees;
  TargetOptions options;
  ReposFlag repos;
  bool without_o2ib = false;
  Strings assignments;
};

struct ProbeFlags {
  void declare(Parser& parser);
  /// The packs given, or the default one.
  Strings names() const;
  Probes load(Console& console) const;

  Strings packs;
};

struct RunFlags {
  /// `timed` is what --timeout limits.
  void declare(Parser& parser, const std::string& timed = "one compile");
  ContextOptions resolve() const;
  /// With --verbose, the context shows each command that it runs.
  std::unique_ptr<Context> open(Console& console) const;
  EngineKind engine_kind() const;

  std::string engine = "fast";
  ContextOptions options;
  std::string cache_dir;
  int cache_mebibytes = 256;
  bool no_cache = false;
};

}  // namespace kfeat
