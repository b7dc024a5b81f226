# Small packs, and compilers that misbehave.
# shellcheck disable=SC2154  # common.bash and bats set the variables

# configure STATUS ARGS...: kfeat configure, for $KERNEL.
configure() {
  local expected=$1
  shift
  kfeat "$expected" configure --with-linux "$KERNEL" "$@"
}

# Writes ./small.toml, which has a yes, a no and a number, and needs no RDMA header.
small_pack() {
  cat >small.toml <<'END'
[HAVE_LIST]
doc = "Linked lists"
type = "struct list_head"
[HAVE_NOTHING]
function = "no_such_function"
[LIST_SIZE]
value = "sizeof(struct list_head)"
END
}

# wrapper NAME: a compiler that runs the shell text on standard input, and then gcc.
wrapper() {
  { echo '#!/bin/sh'; cat; echo 'exec gcc "$@"'; } >"$1"
  chmod +x "$1"
}

# snapshot DIR: changes if a file there is added, removed, replaced or written to.
snapshot() {
  find "$1" -type f -printf '%p %i %T@ %s\n' | sort
}

# traced CALLS ARGS...: kfeat, with those system calls of all its processes in ./trace.
traced() {
  local calls=$1
  shift
  strace -f -qq --seccomp-bpf -e "trace=$calls" -o trace "$KFEAT" "$@"
}

# user_pack LINE...: writes ./pack.toml, which asks user space after stdio.h. A compile is quick there.
user_pack() {
  printf '%s\n' 'space = "user"' 'includes = ["stdio.h"]' "$@" >pack.toml
}

# compiles ARGS...: how many times a run with a cold cache compiles, past the two canaries.
compiles() {
  configure 0 --no-cache --verbose "$@"
  echo $(($(grep -c ' -c -o .*/kfeat_probe.o ' <<<"$stderr") - 2))
}

# on_victim TEXT: ./cc runs the shell text when it is given a file that has the word "victim".
# shellcheck disable=SC2016  # the wrapper expands its own text
on_victim() {
  wrapper cc <<<'for source; do :; done; case $(cat -- "$source" 2>&1) in *victim*) '"$1"' ;; esac'
}
