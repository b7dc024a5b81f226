#pragma once

#include "base/support/toml.hpp"
#include "engine/probe/probe.hpp"

// The values of a pack's keys. Each function takes the forms that people type, gives the clean
// form, and refuses what could not be pasted into a snippet: a typo must not read as "no".
namespace kfeat {

void check_macro_name(const std::string& name, const std::string& place);
/// Refuses control characters, and the spaces, dashes and quotes that pasted text brings along.
void check_characters(std::string_view typed, const Toml& entry);
/// The same for C, outside its comments and literals. The text starts at this line of this file.
void check_c_text(std::string_view text, const std::string& file, int first_line);
/// `rdma/ib_cm.h`, also from `<rdma/ib_cm.h>`.
std::string header_name(std::string_view typed, const Toml& entry);
Strings header_names(const Toml& entry);
/// `name`, also from `name()`.
std::string c_name(const Toml& entry);
/// `CONFIG_X`, also from `X`.
std::string kconfig_name(const Toml& entry);
/// `struct x`, `union x`, `enum x`, a typedef or a basic type.
std::string type_name(const Toml& entry);
/// `a`, `a.b`, `a->b` or `a[0].b`.
std::string member_path(const Toml& entry);
/// A type or an expression, on one line, that cannot reach beyond the brackets put around it.
std::string c_fragment(const Toml& entry);
/// A type, with `()` spelt `(void)`: before C23, an empty list would match any parameters. It may
/// be written as the declaration of `name`.
std::string c_type(const Toml& entry, std::string_view name);
/// A device's alias, such as `pci:v000015B3d00001017sv*`.
std::string device_alias(const Toml& entry);
std::vector<Condition> conditions(const Toml& entry);

}  // namespace kfeat
