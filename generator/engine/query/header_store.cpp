#include "engine/query/header_store.hpp"

#include "engine/query/results.hpp"
#include "target/compile/header_scans.hpp"

namespace kfeat {

const PreprocessedHeaders* HeaderStore::find(const Strings& includes) const {
  const auto found = headers_.find(includes);
  return found == headers_.end() ? nullptr : &found->second;
}

const PreprocessedHeaders& HeaderStore::summarize_base(const Precompiled& base) {
  PreprocessedHeaders& headers = bases_[&base];
  if (!headers.summary) {
    const std::string text = read_file(base.text);
    headers.summary.emplace(text);
    headers.rdma_files = rdma_files_in(text);
  }
  return headers;
}

void HeaderStore::preprocess(const Strings& includes, const Precompiled* base, bool index_too) {
  // Only gcc can preprocess on top of a precompiled header.
  if (compiler_.toolchain().clang) base = nullptr;
  const auto finish = [=, this](const Compiled& compiled, const std::string& text) {
    ++runs_finished_;
    PreprocessedHeaders& headers = headers_[includes];
    headers.error = preprocessing_error(compiled);
    if (headers.error) return;
    cache_.add_compile(includes, compiled, base);
    const PreprocessedHeaders* below = base != nullptr ? &summarize_base(*base) : nullptr;
    headers.summary.emplace(text, below != nullptr ? &*below->summary : nullptr);
    headers.rdma_files = rdma_files_in(text);
    if (below != nullptr) append(headers.rdma_files, below->rdma_files);
    headers.text = compiled.keep_output();
    headers.base = base;
    if (index_too && !index_) index_of(includes);
  };
  if (base == nullptr) return preprocess_headers(includes, compiler_, finish);
  preprocess_on_top(base->path,
                    {includes.begin() + static_cast<long>(base->includes.size()), includes.end()},
                    compiler_, finish, [=, this] { preprocess(includes, nullptr, index_too); });
}

void HeaderStore::settle_macros(const Strings& includes) {
  const bool by_compiling = !headers_.at(includes).summary->matches_real_compile();
  list_final_macros(includes, by_compiling, compiler_,
                    [=, this](const Compiled& compiled, MacroTable macros) {
                      ++runs_finished_;
                      PreprocessedHeaders& headers = headers_.at(includes);
                      headers.error = preprocessing_error(compiled);
                      if (headers.error) return headers.summary.reset();
                      cache_.add_compile(includes, compiled, nullptr);
                      headers.summary->set_final_macros(std::move(macros));
                    });
}

void HeaderStore::keep_only(const std::set<Strings>& lists) {
  drop_index();
  std::erase_if(headers_, [&](const auto& entry) {
    if (lists.contains(entry.first)) return false;
    discard_output(entry.second.text);
    return true;
  });
  const std::set<Strings> used = bases();
  std::erase_if(bases_, [&](const auto& entry) { return !used.contains(entry.first->includes); });
}

std::set<Strings> HeaderStore::bases() const {
  std::set<Strings> used;
  for (const auto& entry : headers_) {
    if (entry.second.base != nullptr) used.insert(entry.second.base->includes);
  }
  return used;
}

const HeaderIndex& HeaderStore::index_of(const Strings& includes) {
  const PreprocessedHeaders& headers = headers_.at(includes);
  if (index_ && indexed_ == &headers) return *index_;
  // Lists with one precompiled header share its part of the index.
  if (!index_ || headers.base == nullptr || indexed_->base != headers.base)
    index_ = std::make_unique<HeaderIndex>(
        read_file(headers.base != nullptr ? headers.base->text : headers.text));
  if (headers.base != nullptr)
    index_->set_extension(past_precompiled_header(read_file(headers.text)));
  indexed_ = &headers;
  return *index_;
}

}  // namespace kfeat
