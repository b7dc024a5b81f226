# For .github/workflows/, with this folder's ci/ in the project. Set two variables in the
# repository's settings: KFEAT_URL, from where git clones kfeat, and KFEAT_TAG, its release.
name: matrix
on:
  push:
  pull_request:
  # New errata appear without a commit.
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

env:
  KFEAT_URL: ${{ vars.KFEAT_URL }}
  KFEAT_TAG: ${{ vars.KFEAT_TAG }}
  # Outside the workspace, which the checkout cleans.
  KFEAT_CACHE_DIR: /var/cache/kfeat

jobs:
  # One build of kfeat serves every container.
  kfeat:
    runs-on: ubuntu-latest
    container:
      image: mambaorg/micromamba:debian12-slim
      options: --user root
    steps:
      - id: built
        uses: actions/cache@v4
        with:
          path: kfeat.tar.gz
          key: kfeat-tarball-${{ vars.KFEAT_TAG }}
      - if: steps.built.outputs.cache-hit != 'true'
        run: |
          apt-get update
          apt-get install -y --no-install-recommends git ca-certificates
          git clone --depth 1 --branch "$KFEAT_TAG" "$KFEAT_URL" /tmp/kfeat
          /tmp/kfeat/scripts/el8-tarball
          cp /tmp/kfeat/build-el8/kfeat-*.tar.gz kfeat.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: kfeat
          path: kfeat.tar.gz

  distribution:
    needs: kfeat
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        # The merge's --runs is the length of this list.
        include:
          - { name: almalinux-8, image: "almalinux:8" }
          - { name: almalinux-9, image: "almalinux:9" }
          - { name: almalinux-10, image: "almalinux:10" }
          - { name: debian-12, image: "debian:12" }
    container: ${{ matrix.image }}
    env:
      NAME: ${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: kfeat
      - run: sh ci/install.sh kfeat.tar.gz
      - uses: actions/cache@v4
        with:
          path: ${{ env.KFEAT_CACHE_DIR }}
          # A stored cache never changes, so each run stores its own and starts from the latest.
          key: kfeat-cache-${{ matrix.name }}-${{ github.run_id }}
          restore-keys: kfeat-cache-${{ matrix.name }}-
      # Exit 1 is a cell that did not pass, which the merge reports.
      - run: kfeat matrix "ci/$NAME.toml" -o "results/$NAME" || test $? = 1
      - uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.name }}
          path: results
          overwrite: true

  merge:
    needs: distribution
    # It must run and fail when a job has died, since a skipped job passes for a required check.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: kfeat
      - run: sh ci/install.sh kfeat.tar.gz
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          path: results
          merge-multiple: true
      - run: kfeat merge results/* --runs 4 -o out
      - if: ${{ !cancelled() && hashFiles('out/matrix.md') != '' }}
        run: cat out/matrix.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: matrix
          path: out
          overwrite: true
