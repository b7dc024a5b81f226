#!/usr/bin/env bats
# kfeat, or one of its children, is killed at each step in turn.
# shellcheck disable=SC2154  # bats sets status and stderr
# shellcheck disable=SC2030,SC2031  # each test has its own variables

load ../cli/lib/common
load ../cli/lib/packs
load lib

# kill_at_each SYSCALL...: the files on disk change only through such calls.
kill_at_each() {
  local call count n file killed=0
  for call; do
    count=$(calls_of "$call")
    for ((n = 1; n <= count; n++)); do
      tampered "$call" "$n" signal=KILL
      [ "$status" -eq 0 ] || killed=$((killed + 1))
      for file in old/*; do
        cmp -s "$file" "out/${file#old/}" || cmp "new/${file#old/}" "out/${file#old/}"
      done
      assert_recovers
    done
  done
  [ "$killed" -ge 5 ]
}

@test "killed at any write or rename, kfeat leaves whole files, and the next run is right" {
  prepare 'space = "user"'
  kill_at_each write rename
}

@test "so it does when it has had to ask Kbuild" {
  prepare
  rm -r old-cache/*
  kill_at_each rename
}

@test "SIGTERM at any rename leaves all the old outputs or all the new, and nothing else" {
  prepare 'space = "user"'
  local count n
  count=$(calls_of rename)
  for ((n = 1; n <= count; n++)); do
    tampered rename "$n" signal=TERM
    [ "$status" -eq 143 ]
    diff -r old out >/dev/null || diff -r new out
    [ -z "$(ls -A tmp)" ]
  done
}

@test "whichever compile is killed, even after it has printed errors, there is no answer" {
  wrapper cc <<END
case "\$*" in *kfeat_probe.c)
  echo >>"$PWD/compiles"
  if [ "\$(wc -l <"$PWD/compiles")" = "\$(cat "$PWD/victim")" ]; then
    gcc "\$@"
    kill -KILL \$\$
  fi
esac
END
  echo 0 >victim
  export CC=$PWD/cc
  prepare 'space = "user"'
  rm -r old-cache/* compiles
  rewind
  "${RUN[@]}" -o out --no-cache -j 1
  local count n
  count=$(wc -l <compiles)
  [ "$count" -ge 5 ]
  for ((n = 1; n <= count; n++)); do
    rewind
    rm compiles
    echo "$n" >victim
    run -3 --separate-stderr "${RUN[@]}" -o out --cache-dir cache -j 1
    assert_right_or_refused 'killed by signal 9'
    assert_recovers
  done
}

@test "a compiler that reports success for half its output is a fault" {
  wrapper cc <<END
case "\$*" in *kfeat_probe.c) for word; do
  if [ "\$last" = -o ] && [ "\${word##*.}" = "\$(cat "$PWD/suffix")" ]; then
    gcc "\$@" && exec truncate -s \$((\$(stat -c %s "\$word") / 2)) "\$word"
  fi
  last=\$word
done; esac
END
  echo none >suffix
  export CC=$PWD/cc
  prepare 'space = "user"'
  local suffix
  for suffix in i o; do
    rewind
    echo "$suffix" >suffix
    run -3 --separate-stderr "${RUN[@]}" -o out --no-cache
    assert_right_or_refused "the compiler's output"
  done
}
