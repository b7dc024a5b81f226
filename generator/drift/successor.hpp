#pragma once

#include "base/support/json.hpp"
#include "drift/name_lookup.hpp"

// What probably replaced something that a kernel no longer has. No answer depends on it.
namespace kfeat {

struct Successor {
  /// In a form that `parse_name` takes: `lbat` is "struct nvme_rw_command.lbat".
  std::string name;
  std::vector<Declaration> declarations;  ///< For a header, its file with no line or text.
  std::string reason;
  /// False if this is the very name that was asked about, which another header now declares.
  bool is_guess = true;
};

/// The likely successor of a function, macro, constant, variable, type, member or header. There is
/// none if `before` lacks the name, if `after` has it within reach of the same header, or if the
/// headers give no good reason for a guess.
std::optional<Successor> guess_successor(const CName& gone, Engine& before, Engine& after);
/// The same for each name, at far less cost than one by one. An empty list costs nothing.
std::vector<std::optional<Successor>> guess_successors(const std::vector<CName>& gone,
                                                       Engine& before, Engine& after);

/// Something that `after` is known to lack, and the header that declares it in `before`.
struct Loss {
  CName name;
  std::string header;  ///< One that may be included directly. Empty if the name is a header's.
};

/// As `guess_successors`, for a caller that has already looked for the names on both sides.
std::vector<std::optional<Successor>> successors_of(const std::vector<Loss>& losses, Engine& before,
                                                    Engine& after);

/// The successor and the reason on one line, and then its declarations, indented by two spaces.
Strings successor_lines(const Successor& successor);
/// An object with `name`, `guess`, `reason` and `declarations`; null if there is no successor.
Json to_json(const std::optional<Successor>& successor);

}  // namespace kfeat
