#include "targets/target.hpp"

#include "kmod/module_file.hpp"
#include "targets/kbuild_query.hpp"
#include "trees/packages.hpp"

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

std::string stack_folder(const TargetOptions& options, const Kernel& kernel, Context& context) {
  const std::string& typed = options.o2ib;
  const Strings packages = packages_in(typed);
  return packages.empty() ? typed : ofed_from_packages(packages, kernel.release, context).string();
}

}  // namespace

Target::Target(const TargetOptions& options, Context& context)
    : context_(context), options_(options) {
  if (!has_kernel()) return;
  kernel_ = open_kernel(kernel_folder(options.linux_tree, context), options.linux_objects,
                        context.console);
  stack_ =
      choose_stack({stack_folder(options, kernel_, context), options.o2ib_errata,
                    options.modules_root.empty() ? system_root() : user_path(options.modules_root)},
                   kernel_, context);
  // Taking the kernel for an OFED would hand modpost its symbols twice.
  fs::path kernel_as_ofed;
  if (stack_.ofed && is_kernel_tree(stack_.ofed->path)) {
    kernel_as_ofed = stack_.ofed->path;
    stack_.ofed.reset();
  }
  kbuild_ = Kbuild(kernel_, stack_.ofed, options.make);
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

const Toolchain& Target::toolchain() {
  if (toolchain_) return *toolchain_;
  const Toolchain& found = toolchain_.emplace(ask_kbuild(kbuild_, kernel_, context_));
  if (!kernel_.source.empty() && !share_headers(kernel_.source, found.source_tree)) {
    throw bad_input("--with-linux-obj: {} was built from {}, not from {}", kernel_.objects.string(),
                    found.source_tree.string(), kernel_.source.string());
  }
  return found;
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

// Building only the image, or only the modules, leaves a Module.symvers that lacks the other half.
void Target::require_whole_symvers(std::string_view symbol) {
  const auto has_exporting_modules = [&] {
    constexpr long kEnoughThatSomeExport = 20;
    return std::ranges::count_if(kernel_.config.options(), [&](const std::string& option) {
             return kernel_.config.value(option) == "m";
           }) >= kEnoughThatSomeExport;
  };
  const Symvers& symvers = kernel_symvers();
  if (symvers.lists_vmlinux() && (symvers.lists_modules() || !has_exporting_modules())) return;
  throw broken(
      "{} lists no symbol of {}, so whether {} is exported cannot be known\nfix: {}, or pass "
      "--no-symvers to skip the probes that need it",
      (kernel_.objects / "Module.symvers").string(),
      symvers.lists_vmlinux() ? "any module" : "vmlinux", symbol, kWholeTreeAdvice);
}

ExportLookup Target::find_export(std::string_view symbol, bool gpl) {
  ExportLookup found;
  if (const Symvers* symvers = ofed_symvers()) found.entry = symvers->find(symbol);
  found.from_ofed = found.entry != nullptr;
  if (!found.from_ofed) found.entry = kernel_symvers().find(symbol);
  if (found.entry == nullptr) {
    require_whole_symvers(symbol);
    found.obstacle = fmt::format("{} is not exported{}", symbol,
                                 kernel_.enabled("CONFIG_TRIM_UNUSED_KSYMS")
                                     ? "; with CONFIG_TRIM_UNUSED_KSYMS, the kernel drops the "
                                       "exports that none of its own modules uses"
                                     : "");
  } else if (stack_.ofed && !found.from_ofed && ofed_replaces(found.entry->module)) {
    found.obstacle = fmt::format("only the kernel's {} exports {}; the OFED in use does not",
                                 found.entry->module, symbol);
  } else if (found.entry->reserved()) {
    found.obstacle =
        fmt::format("{} is reserved for the modules {}", symbol, found.entry->name_space.substr(7));
  } else if (found.entry->gpl_only && !gpl) {
    found.obstacle = fmt::format("{} is exported to GPL modules only", symbol);
  }
  return found;
}

}  // namespace kfeat
