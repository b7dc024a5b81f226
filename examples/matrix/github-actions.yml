# For .github/workflows/. The runners need kfeat, the kernels' compilers and the packages in pkgs/.
name: matrix
on: [push, pull_request]

jobs:
  shard:
    runs-on: self-hosted
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      # Exit 1 is a failed cell, which the merge reports.
      - run: kfeat matrix matrix.toml --shard ${{ matrix.shard }}/4 -o shard || test $? = 1
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard

  merge:
    needs: shard
    runs-on: self-hosted
    steps:
      - run: rm -rf shards out
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: kfeat merge shards/* -o out
      - if: ${{ !cancelled() }}
        run: cat out/matrix.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: matrix
          path: out
