#pragma once

#include "drift/source/side.hpp"
#include "engine/query/declarations.hpp"

namespace kfeat {

/// A preprocessed C file of the module, with its files told apart into the module's and the
/// target's.
class UnitReader {
 public:
  UnitReader(const Unit& unit, const Uses& uses, const Side& side);

  const HeaderIndex& text() const { return text_; }
  const SourceFile* source_of(Position position) const { return sources_[position.file]; }
  bool is_own(Position position) const { return own_[position.file]; }
  /// The header that holds this place and those that lead to it, up to the module's #include.
  Strings headers_to(Position position) const;
  /// Nothing if the name is not declared.
  std::optional<Meaning> meaning_of(const std::string& name);
  std::vector<Declaration> look_up(const std::string& name, const std::string& member);
  /// The target's declarations without the bodies of its inline functions, which parse in a
  /// fraction of the time. With `with_own`, the module's code too. `renamed` tokens get a suffix.
  std::string without_inline_bodies(bool with_own, const std::set<size_t>& renamed = {}) const;

 private:
  std::string forwards_to(const std::string& name) const;

  Target& target_;
  HeaderIndex text_;
  Quoter quoter_;
  std::vector<const SourceFile*> sources_;
  std::vector<bool> own_;
};

}  // namespace kfeat
