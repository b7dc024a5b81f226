#include "engine/probe/pack_file.hpp"

#include "base/ctext/tokens.hpp"
#include "base/support/toml.hpp"
#include "engine/probe/spelling.hpp"

namespace kfeat {
namespace {

constexpr int kMaxArgs = 127;  // the most that C promises

// The kinds that a key of their own asks for. The others are chosen by a companion key.
const std::vector<KindInfo>& forms() {
  static const std::vector<KindInfo> list = [] {
    std::vector<KindInfo> all = all_kinds();
    std::erase_if(all, [](const KindInfo& info) { return info.key.empty(); });
    return all;
  }();
  return list;
}

const Strings& common_keys() {
  static const Strings keys = {"doc",    "includes",      "requires", "required", "fallback",
                               "space",  "pkg-config",    "cflags",   "libs",     "package",
                               "werror", "header-errors", "sees",     "not",      "private",
                               "define", "stack"};
  return keys;
}

const Strings& known_keys() {
  static const Strings keys = [] {
    Strings all = common_keys();
    for (const auto& form : forms()) {
      all.push_back(form.key);
      append(all, form.companions);
    }
    return all;
  }();
  return keys;
}

std::string c_text(const Toml& entry) {
  check_c_text(entry.string(), entry.file, entry.line);
  return entry.string();
}

void take_source_file(Probe& probe, const fs::path& path) {
  probe.subject = path.filename();
  probe.code = read_input(path);
  check_c_text(probe.code, path, 1);
  probe.folder = real_path(fs::absolute(path).parent_path());
}

// Reads one probe's table, in which the keys above the file's first table count too.
class TableReader {
 public:
  TableReader(const Toml& table, const Toml& defaults) : table_(table), defaults_(defaults) {}

  Probe read(const fs::path& folder, const fs::path& real_folder, const Strings& file_includes) {
    check_macro_name(table_.key, table_.place());
    for (const auto& entry : table_.entries()) entry.expect_key(known_keys());
    probe_.name = table_.key;
    probe_.place = table_.place();
    probe_.file_includes = file_includes;
    const KindInfo& form = find_form();
    if (form.kind == Kind::code) probe_.folder = real_folder;
    read_question(form, *find(form.key), folder);
    read_companions(form);
    read_common_keys();
    read_space(form);
    read_stack();
    return std::move(probe_);
  }

 private:
  const Toml* find(std::string_view key) const {
    const Toml* own = table_.find(key);
    return own != nullptr ? own : defaults_.find(key);
  }

  const KindInfo& find_form() const {
    for (const Toml* scope : {&table_, &defaults_}) {
      const KindInfo* found = nullptr;
      for (const auto& form : forms()) {
        const Toml* entry = scope->find(form.key);
        if (entry == nullptr) continue;
        if (found != nullptr) {
          throw entry->error(fmt::format("{} asks two questions, '{}' and '{}'; give each a probe",
                                         table_.key, found->key, form.key));
        }
        found = &form;
      }
      if (found != nullptr) return *found;
    }
    Strings keys;
    for (const auto& form : forms()) {
      if (form.kind != Kind::gate) keys.push_back(form.key);
    }
    throw table_.error(
        fmt::format("{} asks no question; give it one of {}", table_.key, join(keys, ", ")));
  }

  void read_question(const KindInfo& form, const Toml& entry, const fs::path& folder) {
    probe_.kind = form.kind;
    switch (form.kind) {
      case Kind::header:
        probe_.subject = header_name(entry.string(), entry);
        break;
      case Kind::type:
      case Kind::member:
      case Kind::member_signature:
        probe_.subject = type_name(entry);
        break;
      case Kind::value:
        probe_.subject = c_fragment(entry);
        break;
      case Kind::kconfig:
        probe_.subject = kconfig_name(entry);
        break;
      case Kind::code:
        probe_.code = c_text(entry);
        break;
      case Kind::source:
        read_source(entry, folder);
        break;
      case Kind::all:
      case Kind::any:
        probe_.operands = conditions(entry);
        if (probe_.operands.empty()) throw entry.error(fmt::format("'{}' is empty", entry.key));
        break;
      case Kind::modalias:
        probe_.subject = device_alias(entry);
        break;
      case Kind::gate:
        if (entry.string() != "o2ib") throw entry.error("the only gate is \"o2ib\"");
        break;
      case Kind::function:
      case Kind::function_args:
      case Kind::function_signature:
      case Kind::arity:
      case Kind::constant:
      case Kind::exported:
        probe_.subject = c_name(entry);
    }
  }

  void read_source(const Toml& entry, const fs::path& folder) {
    if (entry.string().find_first_of(";{\n") != std::string::npos)
      throw entry.error(
          "'source' names a C file; C in the pack itself goes in 'code', and its file-scope part "
          "in 'prelude'");
    const fs::path path = folder / user_path(entry.string());
    if (!is_file(path)) throw entry.error(fmt::format("there is no file {}", path.string()));
    take_source_file(probe_, path);
  }

  void read_companions(const KindInfo& form) {
    for (const auto& entry : table_.entries()) {
      if (entry.key != form.key && !has(common_keys(), entry.key) &&
          !has(form.companions, entry.key)) {
        throw entry.error(fmt::format("'{}' does not go with '{}'", entry.key, form.key));
      }
    }
    const auto companion = [&](const char* key) {
      return has(form.companions, key) ? find(key) : nullptr;
    };
    if (const Toml* entry = companion("prelude")) probe_.prelude = c_text(*entry);
    if (const Toml* entry = companion("link")) probe_.link = entry->boolean();
    if (const Toml* entry = companion("emit"); entry != nullptr && !entry->boolean()) {
      if (probe_.link) throw entry->error("'emit = false' leaves nothing for 'link' to look at");
      probe_.emit = false;
    }
    if (const Toml* entry = companion("bare")) probe_.bare = entry->boolean();
    if (const Toml* entry = companion("gpl")) probe_.gpl = entry->boolean();
    if (const Toml* entry = companion("namespaces")) {
      probe_.namespaces = entry->strings();
      for (const auto& name : *probe_.namespaces) {
        if (!is_identifier(name)) throw entry->error(fmt::format("'{}' is no namespace", name));
      }
    }
    if (const Toml* entry = companion("args")) {
      if (entry->integer() < 0 || entry->integer() > kMaxArgs) {
        throw entry->error(fmt::format("'args' must be from 0 to {}", kMaxArgs));
      }
      probe_.kind = Kind::function_args;
      probe_.args = static_cast<int>(entry->integer());
    }
    if (const Toml* entry = companion("member")) {
      probe_.kind = Kind::member;
      probe_.member = member_path(*entry);
    }
    if (const Toml* entry = companion("signature")) {
      if (probe_.kind == Kind::type) throw entry->error("'signature' needs a 'member' here");
      if (probe_.kind == Kind::function_args)
        throw entry->error("give 'args' or 'signature', not both");
      probe_.kind = probe_.kind == Kind::member ? Kind::member_signature : Kind::function_signature;
      probe_.signature =
          c_type(*entry, probe_.member.empty() ? probe_.subject : c_tokens(probe_.member).back());
    }
  }

  void read_common_keys() {
    if (const Toml* entry = find("doc")) probe_.doc = trim(entry->string());
    read_decision_keys();
    if (const Toml* entry = find("required")) probe_.required = entry->boolean();
    if (const Toml* entry = find("fallback")) probe_.fallback = trim(entry->string());
    if (const Toml* entry = find("define")) probe_.define = trim(entry->string());
    if (const Toml* entry = table_.find("includes")) probe_.own_includes = header_names(*entry);
    if (const Toml* entry = defaults_.find("requires")) {
      probe_.requirements = conditions(*entry);
      // A file may define the very probe that all its others require.
      std::erase(probe_.requirements, Condition{probe_.name});
    }
    if (const Toml* entry = table_.find("requires"))
      append(probe_.requirements, conditions(*entry));
  }

  void read_decision_keys() {
    if (const Toml* entry = find("werror")) {
      if (entry->type != Toml::Type::boolean && entry->text != "kernel")
        throw entry->error(R"('werror' must be true, false or "kernel")");
      probe_.adds_werror = entry->text == "true";
      probe_.werror = entry->text != "false";
    }
    if (const Toml* entry = find("private")) probe_.is_private = entry->boolean();
    if (const Toml* entry = find("header-errors")) {
      if (entry->type != Toml::Type::string || (entry->text != "no" && entry->text != "broken"))
        throw entry->error(R"('header-errors' must be "no" or "broken")");
      probe_.header_errors_are_no = entry->text == "no";
    }
    if (const Toml* entry = find("not"); entry != nullptr && entry->boolean()) {
      if (probe_.kind == Kind::value || probe_.kind == Kind::arity || probe_.kind == Kind::gate)
        throw entry->error(fmt::format("'not' does not go with '{}'{}", kind_info(probe_.kind).key,
                                       probe_.kind == Kind::gate ? "" : ", which gives a number"));
      probe_.negated = true;
    }
    for (const Toml* entry : {defaults_.find("sees"), table_.find("sees")}) {
      for (const auto& seen : entry != nullptr ? conditions(*entry) : std::vector<Condition>()) {
        if (seen.negated) throw entry->error("'sees' takes plain names; test them in the snippet");
        // A file may define the very probe that all its others see.
        if (seen.name != probe_.name || entry == table_.find("sees"))
          append_new(probe_.sees, seen.name);
      }
    }
  }

  // The gate is about the chosen stack, and user space has none, so a file's key passes them by.
  void read_stack() {
    const Toml* entry = find("stack");
    if (entry == nullptr) return;
    if (entry->string() != "kernel" && entry->string() != "o2ib")
      throw entry->error(R"('stack' must be "kernel" or "o2ib")");
    const bool applies = !probe_.user && probe_.kind != Kind::gate;
    if (!applies && entry == table_.find("stack"))
      throw entry->error(
          fmt::format("'stack' does not go with {}", probe_.user ? "space = \"user\"" : "'gate'"));
    probe_.own_stack = applies && entry->text == "kernel" && probe_.method() != Method::combination;
  }

  void read_space(const KindInfo& form) {
    const Toml* space = find("space");
    if (space != nullptr && space->string() != "kernel" && space->string() != "user") {
      throw space->error(R"('space' must be "kernel" or "user")");
    }
    const bool user = space != nullptr && space->text == "user";
    if (user && has(std::array{Method::exported, Method::kconfig, Method::gate}, form.method)) {
      throw table_.error(fmt::format("'{}' is a question about a kernel, and {} is in user space",
                                     form.key, table_.key));
    }
    // The file's lists and the probe's own add up.
    const auto list = [&](const char* key) {
      Strings all;
      for (const Toml* entry : {defaults_.find(key), table_.find(key)}) {
        // What a file sets for user space does not hold for a probe that says it is the kernel's.
        const Toml* file_space = defaults_.find("space");
        const bool for_others = !user && entry == defaults_.find(key) && space != nullptr &&
                                (file_space == nullptr || file_space->text != "kernel");
        if (entry == nullptr || for_others) continue;
        if (!user && entry->key != "cflags" && (space == nullptr || entry == table_.find(key)))
          throw entry->error(fmt::format("'{}' needs space = \"user\"", key));
        for (const auto& text : entry->key == "package" ? Strings() : entry->strings())
          check_characters(text, *entry);
        append(all, entry->type == Toml::Type::string && entry->key != "package"
                        ? words(entry->text)
                        : entry->strings());
      }
      return all;
    };
    const Strings packages = list("package");
    Libraries libraries{list("pkg-config"), list("cflags"), list("libs"),
                        packages.empty() ? "" : packages.back()};
    if (!user) probe_.cflags = libraries.cflags;
    // Which module drives a device is the kernel's to say, in whatever file it is asked.
    if (user && form.kind != Kind::modalias) probe_.user = std::move(libraries);
    if (user && form.kind == Kind::modalias) probe_.file_includes.clear();
  }

  const Toml& table_;
  const Toml& defaults_;
  Probe probe_;
};

}  // namespace

Probes parse_pack_file(std::string_view content, const std::string& file, const fs::path& folder) {
  const Toml document = Toml::parse(content, file);
  Toml defaults;
  defaults.type = Toml::Type::table;
  for (const auto& entry : document.entries()) {
    if (entry.is_table()) continue;
    if (!entry.children.empty() && entry.children[0].is_table()) {
      throw entry.error(fmt::format("write [{0}], not [[{0}]]", entry.key));
    }
    entry.expect_key(known_keys());
    defaults.children.push_back(entry);
  }
  const fs::path real_folder = folder.empty() ? folder : real_path(folder);
  const Toml* listed = defaults.find("includes");
  const Strings includes = listed == nullptr ? Strings() : header_names(*listed);
  Probes probes;
  probes.reserve(document.entries().size());
  for (const auto& entry : document.entries()) {
    if (entry.is_table())
      probes.push_back(TableReader(entry, defaults).read(folder, real_folder, includes));
  }
  return probes;
}

Probe read_source_probe(const fs::path& path) {
  Probe probe;
  probe.name = path.stem();
  probe.place = path.string() + ":1";
  check_macro_name(probe.name, probe.place);
  probe.kind = Kind::source;
  take_source_file(probe, path);
  return probe;
}

}  // namespace kfeat
