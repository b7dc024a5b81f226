#!/usr/bin/env bats
# Where the patch puts the config header, and what it leaves as it is.

load lib

@test "headers that include each other get the config header, and 'the same code' is true" {
  kernel old 6.1
  kernel new 6.5 'static inline void demo_a(void) {}' 'static inline void demo_b(void) {}'
  driver <<'END'
#include "a.h"
const char *f(void) { a(); return b(); }
END
  cat >drv/a.h <<'END'
#ifndef A_H
#define A_H
#include "b.h"
#include <linux/version.h>
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 5, 0)
static inline void a(void) { demo_a(); }
#else
static inline void a(void) {}
#endif
#endif
END
  cat >drv/b.h <<'END'
#ifndef B_H
#define B_H
#include <linux/version.h>
#include "a.h"
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 5, 0)
static inline const char *b(void) { demo_b(); return "new-path"; }
#else
static inline const char *b(void) { return "old-path"; }
#endif
#endif
END
  port 0 old new
  takes drv new new-path
  takes patched new new-path
}

@test "a header shared with user space needs no kfeat_config.h there" {
  kernel old 6.1
  kernel new 6.5 'static inline void demo_a(void) {}'
  driver <<<'#include "abi.h"'
  cat >drv/abi.h <<'END'
#include <linux/types.h>
struct abi { __u32 a; };
#ifdef __KERNEL__
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 5, 0)
static inline void a(void) { demo_a(); }
#endif
#endif
END
  port 0 old new
  cc -fsyntax-only -xc drv/abi.h
  cc -fsyntax-only -xc patched/abi.h
}

@test "a comment that says more than the condition is kept" {
  kernel old 6.1 'enum { DEMO_OLD };'
  kernel new 6.5 'enum { DEMO_NEW };'
  driver <<'END'
#if SINCE(6.5)
int v = DEMO_NEW;
#else /* KERNEL_VERSION before 6.5: the caller must hold the lock */
int v = DEMO_OLD;
#endif
END
  port 0 old new
  grep -q 'must hold the lock' patched/d.c
}
