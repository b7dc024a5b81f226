# Builds the unit tests and the fuzzers in build/sanitized.
setup_suite() {
  local root
  root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
  export SANITIZED=$root/build/sanitized
  cmake -S "$root" -B "$SANITIZED" --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-16 \
    -DKFEAT_TESTS=ON -DKFEAT_SANITIZE=ON  -DCMAKE_BUILD_TYPE="${KFEAT_FUZZ_BUILD:-}"
  cmake --build "$SANITIZED" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target sanitized
}
