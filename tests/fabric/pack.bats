#!/usr/bin/env bats
# The built-in verbs pack, on Debian's rdma-core and OpenSM.

load ../cli/lib/common

TABLE=$CASES/verbs.tsv

probe_names() { sed -n 's/^\[\(.*\)\]$/\1/p' "$ROOT"/probes/verbs/*.toml | LC_ALL=C sort; }

@test "the verbs pack gives its answers on rdma-core 44 and OpenSM 3.3.23" {
  kfeat 0 configure --probes verbs
  assert_table "$TABLE" debian12
}

@test "the verbs pack's header can come before the headers that it describes" {
  kfeat 0 configure --probes verbs
  printf '#include <%s>\n' kfeat_config.h infiniband/{verbs,umad,umad_sa}.h rdma/rdma_cma.h iba/ib_types.h >all.c
  cc -Wall -Werror -fsyntax-only -I. -I/usr/include/infiniband all.c
}

@test "HAVE_HNSDV turns to yes once infiniband/hnsdv.h is there" {
  mkdir -p newer/infiniband
  echo 'int hnsdv_query_device(struct ibv_context *context, void *attributes);' >newer/infiniband/hnsdv.h
  kfeat 0 configure --probes verbs CFLAGS="-I$PWD/newer"
  assert_answers HAVE_HNSDV=yes
}

@test "every probe of the verbs pack has a row of answers and a row in the docs" {
  diff <(probe_names) <(grep -v '^#' "$TABLE" | tail -n +2 | cut -f 1 | LC_ALL=C sort)
  diff <(probe_names) <(sed -n "/^## verbs\$/,/^## /s/^| \`\([A-Z0-9_]*\)\`.*/\1/p" "$ROOT/docs/catalogue.md" | LC_ALL=C sort)
}
