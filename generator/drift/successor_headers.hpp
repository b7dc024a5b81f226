#pragma once

#include "drift/successor.hpp"
#include "drift/successor_likeness.hpp"

// A kernel's headers as the search for successors reads them, and the successor of a whole header.
namespace kfeat {

class KernelHeaders {
 public:
  explicit KernelHeaders(Engine& side) : engine(side), toolchain(side.target().toolchain()) {}

  bool has_header(const std::string& name) const;
  /// What a module sees if it includes the header, or is left with if there is no such header. It
  /// is empty if the preprocessor fails. An index is large, so it lasts only until the next call.
  const HeaderIndex& read(const std::string& header);
  /// The files of the index that `#include` knows by this name: a header and its uapi half.
  std::set<uint32_t> files_named(const HeaderIndex& index, const std::string& header) const;
  std::string header_of(const HeaderIndex& index, const Declared& entry) const;
  std::vector<Declaration> quote(const HeaderIndex& index, const std::string& name,
                                 const std::string& member = "") const;

  Engine& engine;
  const Toolchain& toolchain;

 private:
  std::string header_;
  std::optional<HeaderIndex> index_;
};

/// The declaration of the name, or else the macro; null if there is neither.
const Declared* find_any(const HeaderIndex& index, const std::string& name);

/// The header of `after` that gives much of what this one declared in `before`.
std::optional<Successor> guess_header(const std::string& header, KernelHeaders& before,
                                      KernelHeaders& after);

}  // namespace kfeat
