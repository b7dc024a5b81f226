#!/usr/bin/env bats
# kfeat's own source, with the oldest compiler that it promises to build with.

load ../cli/lib/common

@test "gcc 11 accepts the source" {
  cmake -S "$ROOT" -B old --log-level=WARNING -DCMAKE_CXX_COMPILER=g++-11 -DKFEAT_TESTS=OFF -DKFEAT_WERROR=ON
  cmake --build old --target resources
  # Checking the syntax takes a fraction of the time of a build.
  jq -r '.[] | "cd \(.directory) && \(.command) -fsyntax-only"' old/compile_commands.json >commands
  [ "$(wc -l <commands)" -gt 15 ]
  sh -e commands
}
