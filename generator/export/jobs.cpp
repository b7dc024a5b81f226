#include "export/jobs.hpp"

#include <set>

#include "base/ctext/includes.hpp"
#include "base/process/shell.hpp"
#include "engine/evaluate/snippets.hpp"
#include "engine/query/source.hpp"
#include "export/c_text.hpp"
#include "target/toolchain/flags.hpp"
#include "target/toolchain/warnings.hpp"

namespace kfeat {
namespace {

// Each job precompiles its includes anew. More probes in one would leave other processors idle.
constexpr size_t kMostProbesInAJob = 48;
// No probe can have these names.
constexpr const char* kCanariesName = "the-canaries";
constexpr const char* kUnaskedGateName = "the-o2ib-gate";

// The name of the script's function for it, after "ask_".
const char* method_name(Method method) {
  switch (method) {
    case Method::header:
      return "header";
    case Method::check:
      return "check";
    case Method::function:
      return "function";
    case Method::program:
      return "program";
    case Method::exported:
      return "exported";
    case Method::kconfig:
      return "kconfig";
    case Method::combination:
      return "combination";
    case Method::gate:
      return "gate";
    case Method::modalias:
      break;
  }
  throw broken("the script has no way to ask a probe, which is a bug in kfeat");
}

// What the probes of a job have in common.
Assignments shared_keys(const Probe& probe) {
  Assignments keys;
  // The gate is asked with the kernel's own flags, whatever its pack says.
  const Toolchain toolchain = probe.kind == Kind::gate
                                  ? Toolchain()
                                  : Toolchain{.pack_flags = probe.cflags,
                                              .werror = probe.werror,
                                              .adds_werror = probe.adds_werror};
  keys.flag("werror", toolchain.werror);
  keys.flag("lenient",
            !toolchain.werror && std::ranges::none_of(toolchain.pack_flags, promotes_warnings));
  keys.text("cflags", shell_join(added_flags(toolchain)));
  keys.text("unforced_cflags", shell_join(without_forced_includes(added_flags(toolchain))));
  const ProgramQuery head = probe.method() == Method::program
                                ? program_query(probe)
                                : ProgramQuery{.includes = includes_of(probe)};
  const auto cut = head.defines.empty()
                       ? head.includes.end()
                       : head.includes.begin() + static_cast<long>(head.defines_at);
  keys.list("first_includes", {head.includes.begin(), cut});
  keys.code("defines", head.defines);
  keys.list("later_includes", {cut, head.includes.end()});
  keys.list("file_includes", probe.file_includes);
  return keys;
}

// The probe with a mark wherever the engine would put an answer that it sees.
Probe with_seen_marks(const Probe& probe) {
  if (probe.kind == Kind::constant) return probe;
  Probe marked = probe;
  for (size_t i = 0; i < probe.sees.size(); ++i) {
    const Result seen{.name = probe.sees[i], .value = fmt::format("@0_{}_", i)};
    marked = with_seen_answers(std::move(marked), {&seen});
  }
  for (size_t i = 0; i < probe.sees.size(); ++i) {
    const std::string literal = Result::yes(fmt::format("@0_{}_", i)).literal();
    for (std::string* text : {&marked.subject, &marked.signature})
      *text = replace_all(*text, literal, fmt::format("{}{}@", kSeenMark, probe.sees[i]));
  }
  return marked;
}

void add_check(Assignments& keys, const Probe& probe) {
  const Probe marked = with_seen_marks(probe);
  keys.code("body", body_of(check_query(marked)));
  keys.text("if_not", describe_no(probe));
  keys.flag("gives_number", probe.kind == Kind::value);
  keys.flag("may_call", may_call(probe));
  if (probe.kind == Kind::constant && has(probe.sees, probe.subject))
    keys.text("sees_as_macros", probe.subject);
  if (probe.kind != Kind::member_signature) return;
  const CheckQuery bit_field = bit_field_query(marked);
  keys.text("member", split(bit_field.subject, '.').back());
  keys.code("bit_field_body", body_of(bit_field));
  keys.code("same_type_body", body_of(same_type_query({}, kSubjectMark, marked.signature)));
}

void add_function(Assignments& keys, const Probe& probe) {
  keys.text("subject", probe.subject);
  keys.text("if_not", describe_no(probe));
  keys.flag("gives_number", probe.kind == Kind::arity);
  if (probe.kind == Kind::function) keys.code("body", body_of(check_query(probe)));
  if (probe.kind != Kind::function_args) return;
  keys.text("args", std::to_string(probe.args));
  keys.code("body", body_of(ExpansionQuery{{}, probe.subject, probe.args}));
}

void add_program(Assignments& keys, const Probe& probe, const CarriedPacks& packs) {
  const ProgramQuery program = program_query(probe);
  keys.code("body", body_of(program));
  keys.list("sees_as_macros", probe.sees);
  keys.flag("link", probe.link);
  keys.flag("has_assembly", job_for(std::vector{program}, Toolchain()).has_assembly);
  Strings references;
  for (const auto& reference : header_references(program.text))
    append_new(references, fs::path(reference.name).lexically_normal());
  if (references.empty()) return;
  keys.list("references", references);
  keys.text("local_folder", packs.folders.at(probe.folder).native());
}

std::string probe_line(const Probe& probe, const CarriedPacks& packs) {
  Assignments keys;
  keys.list("requires", spellings(probe.requirements));
  keys.list("sees", probe.sees);
  keys.flag("negated", probe.negated);
  keys.flag("header_errors_are_no", probe.header_errors_are_no);
  keys.flag("not_gpl", !probe.gpl);
  const Strings named = headers_named_by(probe);
  if (const auto found = std::ranges::find_if(named, is_rdma_header); found != named.end())
    keys.text("rdma_header", *found);
  switch (probe.method()) {
    case Method::check:
      add_check(keys, probe);
      break;
    case Method::function:
      add_function(keys, probe);
      break;
    case Method::program:
      add_program(keys, probe, packs);
      break;
    case Method::combination:
      keys.list("operands", spellings(probe.operands));
      keys.text("decisive", probe.kind == Kind::all ? "no" : "yes");
      break;
    case Method::gate:
      keys.code("body", body_of(check_query(probe)));
      keys.flag("unasked", probe.name == kUnaskedGateName);
      break;
    case Method::header:
      keys.flag("proves_includes", probe.header_errors_are_no && !probe.own_includes.empty());
      [[fallthrough]];
    case Method::exported:
    case Method::kconfig:
    case Method::modalias:
      keys.text("subject", probe.subject);
  }
  return fmt::format("probe {} {} {}", probe.name, method_name(probe.method()),
                     join(keys.words, " "));
}

ScriptJob canaries_job() {
  Assignments keys;
  keys.text("subject", passing_canary().subject);
  keys.code("body", body_of(passing_canary()));
  return {{"use_includes lenient=y",
           fmt::format("probe {} canaries {}", kCanariesName, join(keys.words, " "))}};
}

bool is_first_gate(const Probe& probe) {
  return probe.kind == Kind::gate && probe.depends_on().empty();
}

struct Batch {
  Assignments keys;
  size_t level = 0;  ///< It waits only for lower levels, and for earlier batches with its own keys.
  std::vector<const Probe*> probes;
  std::set<size_t> after;
};

// The probes come each after those that it depends on, and keep that order within a batch.
std::vector<Batch> form_batches(const Probes& probes) {
  std::vector<Batch> batches;
  std::map<std::pair<Strings, size_t>, size_t> open;  // by keys and level
  std::map<std::string, size_t> batch_of;
  for (const auto& probe : probes) {
    const Assignments keys = shared_keys(probe);
    size_t level = is_first_gate(probe) ? 0 : 1;
    std::set<size_t> needed;
    for (const auto& name : probe.depends_on()) {
      const Batch& other = batches[*needed.insert(batch_of.at(name)).first];
      level = std::max(level, other.level + (other.keys.words == keys.words ? 0 : 1));
    }
    const auto [entry, added] = open.try_emplace({keys.words, level}, batches.size());
    if (added || batches[entry->second].probes.size() == kMostProbesInAJob) {
      entry->second = batches.size();
      batches.push_back({keys, level});
    }
    batch_of[probe.name] = entry->second;
    needed.erase(entry->second);
    batches[entry->second].probes.push_back(&probe);
    batches[entry->second].after.merge(needed);
  }
  return batches;
}

ScriptJob job_of(const Batch& batch, const CarriedPacks& packs) {
  Strings functions;
  size_t compiled = 0;
  Strings lines;
  for (const Probe* probe : batch.probes) {
    const Method method = probe->method();
    if (method == Method::function) append_new(functions, probe->subject);
    // A program that includes headers of its own starts from no precompiled header.
    if (method == Method::check || method == Method::function ||
        (method == Method::program && header_references(program_query(*probe).text).empty()))
      ++compiled;
    lines.emplace_back(trim(probe_line(*probe, packs)));
  }
  Assignments keys = batch.keys;
  keys.list("functions", functions);
  keys.text("compiled_probes", std::to_string(compiled));
  lines.insert(lines.begin(), "use_includes " + join(keys.words, " "));
  return {lines};
}

}  // namespace

ScriptPlan plan_jobs(const Probes& probes, const CarriedPacks& packs) {
  Probes asked = probes;
  if (std::ranges::none_of(probes, is_first_gate))
    asked.insert(asked.begin(), Probe{{.kind = Kind::gate}, kUnaskedGateName});
  ScriptPlan plan{{canaries_job()}, {kCanariesName}};
  for (const auto& probe : asked) plan.names.push_back(probe.name);

  const std::vector<Batch> batches = form_batches(asked);
  std::set<size_t> gates;
  for (size_t i = 0; i < batches.size(); ++i) {
    if (batches[i].level == 0) gates.insert(i);
  }
  for (const auto& batch : batches) {
    ScriptJob& job = plan.jobs.emplace_back(job_of(batch, packs));
    std::set<size_t> after = batch.after;
    if (batch.level == 0) {
      job.after.push_back(0);
    } else {
      after.insert(gates.begin(), gates.end());
    }
    for (const size_t other : after) job.after.push_back(other + 1);
  }
  return plan;
}

}  // namespace kfeat
