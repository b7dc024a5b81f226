#include "target/toolchain/make_variables.hpp"

#include "base/support/files.hpp"

namespace kfeat {
namespace {

// In MAKEFLAGS a backslash protects the next character, and each '$' is doubled.
Strings makeflags_words(std::string_view text) {
  Strings found = {""};
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ' ') {
      found.emplace_back();
      continue;
    }
    if ((text[i] == '\\' && i + 1 < text.size()) || text.substr(i, 2) == "$$") ++i;
    found.back() += text[i];
  }
  return found;
}

}  // namespace

const Strings& kbuild_variables() {
  static const Strings names = words(
      "NOSTDINC_FLAGS LINUXINCLUDE CLANG_FLAGS CFLAGS_MODULE SRCARCH KCONFIG_CONFIG quiet Q "
      "KFEAT_CPPFLAGS");
  return names;
}

const Strings& outer_build_variables() {
  static const Strings names = words(
      "MAKEFLAGS MFLAGS GNUMAKEFLAGS MAKELEVEL MAKEFILES MAKEOVERRIDES M MO O V C SUBDIRS "
      "KBUILD_EXTMOD KBUILD_EXTMOD_OUTPUT KBUILD_SRC KBUILD_OUTPUT KBUILD_VERBOSE KBUILD_CHECKSRC "
      "KBUILD_EXTRA_SYMBOLS KERNELRELEASE sub_make_done obj src srctree objtree srcroot "
      "abs_srctree abs_objtree building_out_of_srctree VPATH PWD OLDPWD LANGUAGE "
      "DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES GCC_EXTRA_DIAGNOSTIC_OUTPUT");
  return names;
}

const Strings& toolchain_variables() {
  static const Strings names = words(
      "CC CPP LD AS AR NM OBJCOPY OBJDUMP READELF STRIP LLVM LLVM_IAS ARCH CROSS_COMPILE KCFLAGS "
      "KCPPFLAGS KAFLAGS KBUILD_EXTRA_SYMBOLS O KBUILD_OUTPUT");
  return names;
}

bool is_inside_kbuild(const Variables& environment) {
  return environment.contains("sub_make_done") || environment.contains("objtree");
}

Variables build_environment(Variables environment) {
  const bool inside_kbuild = is_inside_kbuild(environment);
  std::erase_if(environment, [&](const auto& entry) {
    const std::string& name = entry.first;
    return has(outer_build_variables(), name) || name.starts_with("LC_") ||
           (inside_kbuild && (name.starts_with("KBUILD_") || has(kbuild_variables(), name)));
  });
  // Kbuild unsets LC_ALL again, and then LANG decides the language of diagnostics.
  environment["LC_ALL"] = environment["LANG"] = "C";
  environment["GCC_COLORS"] = "";
  // ccache's direct mode misses a new header that shadows an old one, and probes never repeat.
  environment["CCACHE_DISABLE"] = "1";
  return environment;
}

Variables outer_make_variables(const Variables& environment) {
  Variables variables;
  const auto flags = environment.find("MAKEFLAGS");
  const bool inside_kbuild = is_inside_kbuild(environment);
  for (const auto& word : makeflags_words(flags == environment.end() ? "" : flags->second)) {
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, word.find_first_of(":="));
    if (equals == std::string::npos || word[0] == '-' || name.starts_with("obj-") ||
        !is_identifier(replace_all(name, "-", "_")))
      continue;
    const bool names_objects = name == "O" || name == "KBUILD_OUTPUT";
    const bool steers = has(outer_build_variables(), name) && !has(toolchain_variables(), name);
    // Kbuild gives its own sub-makes words such as need-builtin=1, and kfeat.mk an OFED's flags.
    const bool of_that_build =
        names_objects || contains(name, "-") || name == "NOSTDINC_FLAGS" || name == "KBUILD_CFLAGS";
    if (steers || (inside_kbuild && of_that_build)) continue;
    // Nix passes O=$(buildRoot). Make puts the expanded value in the environment.
    std::string& value = variables[name] = names_objects && environment.contains(name)
                                               ? environment.at(name)
                                               : word.substr(equals + 1);
    // These mean the module's folder, and would mean a probe's.
    for (const char* folder : {"$(M)", "$(src)", "$(obj)", "$(PWD)"})
      value = replace_all(value, folder, fs::current_path().native());
  }
  return variables;
}

Variables parse_make_variables(const Strings& assignments) {
  Variables variables;
  for (const auto& word : assignments) {
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    if (equals == std::string::npos || !is_identifier(replace_all(name, "-", "_"))) {
      throw bad_input("'{}' is neither an option nor a VAR=value for Kbuild", word);
    }
    if (has(Strings{"M", "MO", "SUBDIRS", "KBUILD_EXTMOD"}, name))
      throw bad_input("{}= is kfeat's to set; name the kernel with --with-linux", name);
    variables[name] = word.substr(equals + 1);
  }
  return variables;
}

Variables read_make_table(const Toml& table) {
  Variables variables;
  for (const auto& entry : table.entries()) {
    const std::string value = entry.type == Toml::Type::integer ? entry.text : entry.string();
    try {
      variables.merge(parse_make_variables({entry.key + "=" + value}));
    } catch (const Error& error) {
      throw entry.error(error.what());
    }
  }
  return variables;
}

Strings assignments(const Variables& variables) {
  Strings list;
  for (const auto& [name, value] : variables) list.push_back(fmt::format("{}={}", name, value));
  return list;
}

std::string make_value(const Variables& variables, const std::string& name) {
  return variables.contains(name) ? variables.at(name) : get_env(name);
}

}  // namespace kfeat
