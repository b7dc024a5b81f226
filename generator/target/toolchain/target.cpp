#include "target/toolchain/target.hpp"

#include "base/binary/module_file.hpp"
#include "target/packages/packages.hpp"
#include "target/toolchain/kbuild_query.hpp"
#include "target/trees/import_rules.hpp"

namespace kfeat {
namespace {

constexpr const char* kWholeTreeAdvice =
    "use the distribution's devel package or a fully built tree";

const Symvers& load(std::optional<Symvers>& slot, const fs::path& path, std::string_view remedy) {
  if (slot) return *slot;
  std::string text = is_file(path) ? read_file(path) : "";
  if (trim(text).empty() || !text.ends_with('\n')) {
    throw broken(
        "{} is {}, so what is exported cannot be known\nfix: {}, or pass --no-symvers to "
        "skip the probes that need it",
        path.string(),
        !is_file(path)       ? "missing"
        : trim(text).empty() ? "empty"
                             : "cut short",
        remedy);
  }
  return slot.emplace(std::move(text), path);
}

bool share_headers(const fs::path& a, const fs::path& b) {
  return same_file(a / "include/linux/module.h", b / "include/linux/module.h");
}

std::string kernel_folder(const std::string& typed, Context& context) {
  const Strings packages = packages_in(typed);
  return packages.empty() ? typed : kernel_from_packages(packages, context).string();
}

// Takes O= and KBUILD_OUTPUT= out of the variables, and gives the object tree that is meant. As for
// Kbuild, the second beats the first, and a relative path starts at the source.
std::string take_objects_folder(TargetOptions& options, const fs::path& source) {
  std::string word;
  for (const char* name : {"O", "KBUILD_OUTPUT"}) {
    if (const auto given = options.make.extract(name); given && !given.mapped().empty())
      word = given.mapped();
  }
  if (word.empty() && options.linux_objects.empty() && !is_inside_kbuild(current_environment()) &&
      is_folder(source) && release_of_tree(source).empty())
    word = get_env("KBUILD_OUTPUT");
  if (word.empty()) return options.linux_objects;
  const fs::path folder = is_folder(source / word) ? source / word : user_path(word);
  if (!options.linux_objects.empty() && !same_file(folder, user_path(options.linux_objects))) {
    throw bad_input("O= or KBUILD_OUTPUT= names {}, which contradicts --with-linux-obj {}", word,
                    options.linux_objects);
  }
  return folder;
}

std::string stack_folder(const TargetOptions& options, const Kernel& kernel, Context& context) {
  const std::string& typed = options.o2ib;
  const Strings packages = packages_in(typed);
  return packages.empty() ? typed : ofed_from_packages(packages, kernel.release, context).string();
}

}  // namespace

void TargetOptions::look_up_names(Context& context) {
  for (const TreeKind kind : {TreeKind::kernel, TreeKind::ofed}) {
    std::string& value = kind == TreeKind::kernel ? linux_tree : o2ib;
    if (!is_package_name(value)) continue;
    const RemoteTree newest = find_remote_trees(value, kind, repos, context).back();
    value = newest.files();
    append(downloads, newest.packages);
  }
}

Target::Target(const TargetOptions& options, Context& context)
    : context_(context), options_(options) {
  if (!has_kernel()) return;
  options_.look_up_names(context);
  download_packages(options_.downloads, context);
  const std::string tree = kernel_folder(options_.linux_tree, context);
  kernel_ = open_kernel(tree, take_objects_folder(options_, user_path(tree)), context.console);
  if (const std::string other = get_env("KBUILD_OUTPUT");
      !other.empty() && !same_file(other, kernel_.objects) &&
      !is_inside_kbuild(current_environment())) {
    context.console.notice(fmt::format(
        "KBUILD_OUTPUT in the environment names another tree than {}; unset it for the build, or "
        "build with 'make -f kfeat.mk'",
        kernel_.objects.string()));
  }
  stack_ =
      choose_stack({stack_folder(options_, kernel_, context), options.o2ib_errata,
                    options.modules_root.empty() ? system_root() : user_path(options.modules_root)},
                   kernel_, context);
  // Taking the kernel for an OFED would hand modpost its symbols twice.
  fs::path kernel_as_ofed;
  if (stack_.ofed && is_kernel_tree(stack_.ofed->path)) {
    kernel_as_ofed = stack_.ofed->path;
    stack_.ofed.reset();
  }
  if (!kernel_as_ofed.empty()) refuse_foreign_kernel(kernel_as_ofed);
  if (stack_.ofed && same_file(stack_.ofed->symvers(), kernel_.objects / "Module.symvers")) {
    throw broken(
        "{} is the kernel's Module.symvers, so the OFED's headers would meet the kernel's symbols\n"
        "fix: build the OFED's modules, or pass --with-o2ib=kernel",
        stack_.ofed->symvers().string());
  }
}

void Target::refuse_foreign_kernel(const fs::path& tree) {
  if (!same_file(tree, kernel_.objects) && !share_headers(tree, toolchain().source_tree)) {
    throw bad_input("--with-o2ib: {} is no OFED, but the tree of another kernel than {}",
                    tree.string(), kernel_.release);
  }
  context_.console.notice(
      fmt::format("{} is the kernel's own tree, so its own RDMA stack is used", tree.string()));
}

const CompilerChoice& Target::compiler() {
  if (compiler_) return *compiler_;
  return compiler_.emplace(
      choose_compiler({kernel_, stack_.ofed, options_.make, options_.unrecorded_make,
                       options_.keep_kbuilds_compiler},
                      context_));
}

const Kbuild& Target::kbuild() {
  if (kbuild_) return *kbuild_;
  return kbuild_.emplace(kernel_, stack_.ofed, compiler().variables, options_.unrecorded_make);
}

const Toolchain& Target::toolchain() {
  if (toolchain_) return *toolchain_;
  const auto& asked = compiler().toolchain;
  const Toolchain& found =
      toolchain_.emplace(asked ? *asked : ask_kbuild(kbuild(), kernel_, context_));
  if (!kernel_.source.empty() && !share_headers(kernel_.source, found.source_tree)) {
    throw bad_input("--with-linux-obj: {} was built from {}, not from {}", kernel_.objects.string(),
                    found.source_tree.string(), kernel_.source.string());
  }
  return found;
}

Target& Target::without_ofed() {
  if (!stack_.ofed) return *this;
  if (without_ofed_) return *without_ofed_;
  // The kernel is open already, and has given its notices.
  without_ofed_ = std::make_unique<Target>(TargetOptions{.user_space_only = true}, context_);
  without_ofed_->kernel_ = kernel_;
  without_ofed_->compiler_ = CompilerChoice{compiler().variables, compiler().reason};
  without_ofed_->options_ = options_;
  without_ofed_->options_.make["KBUILD_EXTRA_SYMBOLS"] = join(extra_symvers(), " ");
  return *without_ofed_;
}

bool Target::hides_header(const std::string& name) const {
  return stack_.ofed && is_rdma_header(name) && !stack_.ofed->has_header(name);
}

const Symvers& Target::kernel_symvers() {
  return load(kernel_symvers_, kernel_.objects / "Module.symvers",
              kernel_.enabled("CONFIG_MODULES") ? kWholeTreeAdvice
                                                : "build the kernel with CONFIG_MODULES=y");
}

const Symvers* Target::ofed_symvers() {
  if (!stack_.ofed) return nullptr;
  return &load(ofed_symvers_, stack_.ofed->symvers(), "build the OFED's modules");
}

// An OFED also replaces drivers elsewhere, such as mlx5_core. Its Module.symvers names those that
// export something, and its modules.order, if it has kept one, all of them.
bool Target::ofed_replaces(std::string_view module) {
  if (contains(module, "drivers/infiniband/")) return true;
  if (!ofed_modules_) {
    ofed_modules_ = ofed_symvers()->module_names();
    for (const auto& path : words(try_read(stack_.ofed->path / "modules.order").value_or("")))
      ofed_modules_->insert(module_name(fs::path(path).stem().native()));
  }
  return module != "vmlinux" && ofed_modules_->contains(module_name(module));
}

Strings Target::extra_symvers() const {
  Strings files;
  // Modpost runs in the object tree.
  for (const auto& word : words(make_value(options_.make, "KBUILD_EXTRA_SYMBOLS"))) {
    const fs::path file = kernel_.objects / word;
    if (!stack_.ofed || !same_file(file, stack_.ofed->symvers())) files.push_back(file);
  }
  return files;
}

const Export* Target::find_extra_export(std::string_view symbol) {
  for (const auto& file : extra_symvers()) {
    if (!extra_symvers_.contains(file)) {
      // A module that exports nothing leaves an empty file.
      auto text = try_read(file);
      if (!text || (!text->empty() && !text->ends_with('\n'))) {
        throw broken(
            "{} is {}, so whether {} is exported cannot be known\nfix: build that module first, "
            "or take the file out of KBUILD_EXTRA_SYMBOLS",
            file, text ? "cut short" : "missing", symbol);
      }
      extra_symvers_.try_emplace(file, std::move(*text), file);
    }
    if (const Export* entry = extra_symvers_.at(file).find(symbol)) return entry;
  }
  return nullptr;
}

void Target::require_whole_symvers(std::string_view symbol) {
  const std::string gap = why_incomplete(kernel_symvers(), kernel_);
  if (gap.empty()) return;
  throw broken(
      "{} {}, so whether {} is exported cannot be known\nfix: {}, or pass --no-symvers to skip the "
      "probes that need it",
      (kernel_.objects / "Module.symvers").string(), gap, symbol, kWholeTreeAdvice);
}

// Each is run without arguments, so that it does nothing, or prints its usage.
std::string Target::unusable_tool() {
  const auto try_tools = [&](Inputs& inputs) -> Strings {
    inputs.stamp("/etc/ld.so.cache");
    // Debian's objtool is a script that picks the real one by this variable of Kbuild's.
    const auto environment = std::make_shared<Variables>(*tool_environment(""));
    (*environment)["SRCARCH"] = kernel_.enabled("CONFIG_X86") ? "x86" : kernel_.arch();
    for (const std::string name : {"scripts/mod/modpost", "tools/objtool/objtool"}) {
      const fs::path tool = kernel_.objects / name;
      inputs.stamp(tool);
      const bool used = kernel_.enabled("CONFIG_OBJTOOL") ||
                        (kernel_.enabled("CONFIG_STACK_VALIDATION") && path_exists(tool));
      if (name.starts_with("tools") && !used) continue;
      const Finished run = context_.runner.run({{tool}, context_.scratch().path(), environment});
      if (run.exited() && (run.ok() || contains(lower_case(run.out + run.err), "usage"))) continue;
      inputs.complete = false;
      return {fmt::format("{} cannot run on this machine: {}", tool.string(),
                          run.exited() ? first_error(run.err) : "it " + run.trouble)};
    }
    return {""};
  };
  return context_.cache.remember({"tree-tools", kernel_.objects}, try_tools).at(0);
}

ExportLookup Target::find_export(std::string_view symbol, bool gpl) {
  ExportLookup found;
  if (const Symvers* symvers = ofed_symvers()) found.entry = symvers->find(symbol);
  found.from_ofed = found.entry != nullptr;
  if (!found.from_ofed) found.entry = kernel_symvers().find(symbol);
  bool replaced = found.entry != nullptr && stack_.ofed && !found.from_ofed &&
                  ofed_replaces(found.entry->module);
  if (const Export* extra =
          found.entry == nullptr || replaced ? find_extra_export(symbol) : nullptr) {
    found.entry = extra;
    replaced = false;
  }
  if (found.entry == nullptr) {
    require_whole_symvers(symbol);
    found.obstacle = fmt::format("{} is not exported{}", symbol,
                                 kernel_.enabled("CONFIG_TRIM_UNUSED_KSYMS")
                                     ? "; with CONFIG_TRIM_UNUSED_KSYMS, the kernel drops the "
                                       "exports that none of its own modules uses"
                                     : "");
  } else if (replaced) {
    found.obstacle = fmt::format("only the kernel's {} exports {}; the OFED in use does not",
                                 found.entry->module, symbol);
  } else {
    found.obstacle = import_obstacle(symbol, *found.entry, gpl);
  }
  return found;
}

}  // namespace kfeat
