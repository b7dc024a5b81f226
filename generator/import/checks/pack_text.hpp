#pragma once

#include "import/checks/conversion.hpp"

namespace kfeat {

/// The whole pack, with what was taken for granted and what was left out as comments.
std::string pack_text(const Conversion& conversion);

}  // namespace kfeat
