#pragma once

#include "base/ctext/header_index.hpp"
#include "engine/probe/result.hpp"
#include "target/toolchain/toolchain.hpp"
#include "target/trees/stack.hpp"

// Declarations as their headers have them, for people to read. No answer depends on them.
namespace kfeat {

/// Looks up names in one preprocessed file, and quotes them from the headers.
class Quoter {
 public:
  Quoter(const HeaderIndex& index, const Toolchain& toolchain)
      : index_(index), toolchain_(toolchain) {}

  /// What `name` is: a macro with the function that it calls, a declaration, or both. With a
  /// `member` path, that member of the type, or else the head of the type that lacks it.
  std::vector<Declaration> look_up(const std::string& name, const std::string& member = "");
  Declaration quote(const Declared& entry);

 private:
  std::string original_text(const std::string& file, uint32_t first, uint32_t last);

  const HeaderIndex& index_;
  const Toolchain& toolchain_;
  std::map<std::string, std::string> contents_;
};

/// Fills in whose headers each declaration is in. `stack` is null for user space.
std::vector<Declaration> with_origins(std::vector<Declaration> declarations, const Stack* stack);

}  // namespace kfeat
