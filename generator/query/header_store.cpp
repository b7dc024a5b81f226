#include "query/header_store.hpp"

#include "compile/header_scans.hpp"
#include "query/results.hpp"

namespace kfeat {

const PreprocessedHeaders* HeaderStore::find(const Strings& includes) const {
  const auto found = headers_.find(includes);
  return found == headers_.end() ? nullptr : &found->second;
}

void HeaderStore::preprocess(const Strings& includes, bool index_too) {
  if (!started_.insert(includes).second) return;
  preprocess_headers(includes, compiler_, [=, this](const Compiled& compiled, std::string text) {
    ++runs_finished_;
    PreprocessedHeaders& headers = headers_[includes];
    headers.error = preprocessing_error(compiled);
    if (headers.error) return;
    cache_.add_compile(includes, compiled);

    headers.summary.emplace(text);
    headers.rdma_files = rdma_files_in(text);
    headers.text = compiled.output;
    if (!index_too || ready_index_) return;
    ready_index_ = std::make_unique<HeaderIndex>(std::move(text));
    ready_includes_ = includes;
  });
}

void HeaderStore::settle_macros(const Strings& includes) {
  const bool by_compiling = !headers_.at(includes).summary->shows_what_compiles();
  list_final_macros(includes, by_compiling, compiler_,
                    [=, this](const Compiled& compiled, MacroTable macros) {
                      ++runs_finished_;
                      PreprocessedHeaders& headers = headers_.at(includes);
                      headers.error = preprocessing_error(compiled);
                      if (headers.error) return headers.summary.reset();
                      cache_.add_compile(includes, compiled);
                      headers.summary->set_final_macros(std::move(macros));
                    });
}

std::unique_ptr<HeaderIndex> HeaderStore::take_index(const Strings& includes) {
  if (ready_index_ && ready_includes_ == includes) return std::move(ready_index_);
  return std::make_unique<HeaderIndex>(read_file(headers_.at(includes).text));
}

}  // namespace kfeat
