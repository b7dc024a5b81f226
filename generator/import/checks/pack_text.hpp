#pragma once

#include "import/checks/conversion.hpp"

namespace kfeat {

/// The probe's table, without the keys that `top`, the keys at the top of its file, already give.
std::string table_text(const Probe& probe, const Question& top);

/// The whole pack, with what was taken for granted and what was left out as comments.
std::string pack_text(const Conversion& conversion);

}  // namespace kfeat
