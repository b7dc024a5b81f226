#pragma once

#include "import/autoconf/m4_pieces.hpp"

namespace kfeat {

/// The comments of an Autoconf project, and the definitions and calls that it can do without.
class M4Text : public ProjectText {
 public:
  M4Text(M4Pieces pieces, const Strings& check_macros);

  Background background(const std::string& place) const override;
  std::vector<Passage> passages(const Remainder& remainder) const override;

 private:
  M4Pieces pieces_;
  std::map<std::string, Strings> lines_;
  std::map<std::string, std::vector<M4Call>> checks_;  ///< Each file's, the nested ones too.
};

}  // namespace kfeat
