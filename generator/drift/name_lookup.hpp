#pragma once

#include <map>

#include "engine/evaluate/engine.hpp"

// What a name that a user typed stands for, as `explain` and `history` take it: a probe or a C
// name.
namespace kfeat {

/// What goes before a symbol's name to speak of its line in Module.symvers.
constexpr std::string_view kExportOf = "the export of ";

/// A name in one of the forms that kfeat prints: `rdma_reject`, `struct ib_qp`,
/// `struct ib_device.ops.create_cq`, `asm/unaligned.h` or `the export of rdma_reject`.
struct CName {
  std::string subject;  ///< The identifier, the type or the header.
  std::string member;   ///< The path to a member of that type.
  bool is_header = false;
  bool is_export = false;

  /// The name without the words about an export.
  std::string text() const { return member.empty() ? subject : subject + "." + member; }
};

/// Also takes `f()` and `<header.h>`. Throws `bad_input` if the text has none of the forms.
CName parse_name(const std::string& typed);

/// The probe for which `configure --prefix PREFIX` defines this macro; else the name as it is.
std::string without_prefix(const std::string& name, const std::string& prefix,
                           const Probes& probes);

/// For a name that no target knows: the probe whose macro it would be under some prefix, which
/// is announced on the console. Empty if there is none.
std::string probe_behind_prefix(const std::string& name, const Probes& probes, Console& console);

/// The probe of this name among `probes` or else the built-in ones; null if there is none.
const Probe* probe_named(const std::string& name, const Probes& probes);

/// The headers that every RDMA module includes, as far as the target has them.
Strings usual_includes(Target& target);

struct NameLookup {
  std::vector<Declaration> declarations;
  Strings spellings;  ///< For each declaration, the name that found it, such as "struct x" for "x".
  Strings includes;   ///< The headers with which they were found.
  std::string header;  ///< For the name of a header, its file.
  std::string member;  ///< The path to the member, with any macro in it followed.
  /// For a member that is not there, the head of the type that lacks it.
  std::vector<Declaration> lacking;
  /// If none was found: the error of a header that might declare the name, and cannot be read.
  std::string doubt;

  bool is_found() const { return !declarations.empty() || !header.empty(); }
};

/// Looks each C name up in the usual includes, and then in all other headers. A bare name is also
/// tried as the tag of a struct, a union and an enum.
std::vector<NameLookup> look_up_names(const std::vector<CName>& names, Engine& engine);

}  // namespace kfeat
