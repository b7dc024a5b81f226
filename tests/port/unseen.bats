#!/usr/bin/env bats
# A ported driver, on a kernel or with an option that port was not given.
# shellcheck disable=SC2154  # bats sets stderr

load lib

@test "the bound of a range that no target crosses is kept" {
  kernel old 6.1
  kernel mid 6.3 'static inline void demo_unref(void) {}'
  kernel new 6.9 'static inline void demo_unref(void) {}'
  driver <<'END'
#if SINCE(6.2) && LINUX_VERSION_CODE < KERNEL_VERSION(6, 5, 0)
const char *f(void) { demo_unref(); return "leak-workaround"; }
#else
const char *f(void) { return "plain-path"; }
#endif
END
  port 0 old mid
  takes drv new plain-path
  takes patched new plain-path
}

@test "a macro that also depends on an option is not a version test" {
  kernel old 6.1
  kernel new 6.5 'static inline void demo_fast(void) {}'
  driver <<'END'
#ifdef NO_FAST
#define USE_FAST 0
#else
#define USE_FAST (SINCE(6.5))
#endif
#if USE_FAST
const char *f(void) { demo_fast(); return "fast-path"; }
#else
const char *f(void) { return "slow-path"; }
#endif
END
  port 0 old new
  echo 'ccflags-y += -DNO_FAST' | tee -a drv/Kbuild >>patched/Kbuild
  takes drv new slow-path
  takes patched new slow-path
}

@test "an #elif for kernels between the targets stays reachable" {
  kernel old 5.10 'static inline int demo_mk(int mode) { return 0; }'
  kernel mid 6.1 'struct demo_ns; static inline int demo_mk(struct demo_ns *ns, int mode) { return 0; }' 'static inline struct demo_ns *demo_ns(void) { return 0; }'
  kernel new 6.12 'struct demo_map; static inline int demo_mk(struct demo_map *map, int mode) { return 0; }'
  driver <<'END'
#if SINCE(6.3)
int f(struct demo_map *map) { return demo_mk(map, 0); }
#elif SINCE(5.12)
int f(struct demo_ns *ns) { return demo_mk(ns, 0); }
#else
int f(void) { return demo_mk(0); }
#endif
END
  port 0 old new
  make_in 0 drv mid
  make_in 0 patched mid
}

@test "a new header does not hide the change of a call" {
  kernel old 6.1 'static inline int demo_put(int a) { return a; }'
  kernel mid 6.3 'static inline int demo_put(int a) { return a; }'
  kernel new 6.5 'static inline int demo_put(int a, int b) { return a; }'
  echo '#define DEMO_PLAIN 0' | tee mid/include/linux/demo_flags.h >new/include/linux/demo_flags.h
  driver <<'END'
#if SINCE(6.5)
#include <linux/demo_flags.h>
#define PUT(a) demo_put(a, DEMO_PLAIN)
#else
#define PUT(a) demo_put(a)
#endif
int f(void) { return PUT(1); }
END
  port 0 old new
  make_in 0 drv mid
  make_in 0 patched mid
}

@test "a probe still finds a name that moves to another header of the driver's" {
  kernel old 5.4
  kernel new 5.15
  kernel later 6.1 'static inline int demo_alloc(void) { return 0; }'
  echo 'static inline int demo_old_alloc(void) { return 0; }' >old/include/linux/demo_hd.h
  echo 'static inline int demo_alloc(void) { return 0; }' >new/include/linux/demo_hd.h
  driver <<'END'
#if !(SINCE(5.18))
#include <linux/demo_hd.h>
#endif
#if SINCE(5.14)
int f(void) { return demo_alloc(); }
#else
int f(void) { return demo_old_alloc(); }
#endif
END
  port 0 old new
  make_in 0 drv later
  make_in 0 patched later
}

@test "a struct that came earlier is not taken for the change of a member's type" {
  kernel old 6.1 'struct demo { int owner; };'
  kernel mid 6.3 'struct who { int id; }; struct demo { int owner; };'
  kernel new 6.5 'struct who { int id; }; struct demo { struct who *owner; };'
  driver <<'END'
#if SINCE(6.5)
int f(struct demo *demo) { return demo->owner->id; }
#else
int f(struct demo *demo) { return demo->owner * 2; }
#endif
END
  port 0 old new
  make_in 0 drv mid
  make_in 0 patched mid
}

@test "a later const on a member does not turn its probe" {
  kernel old 6.1 'struct who { int id; }; struct demo { int owner; };'
  kernel new 6.5 'struct who { int id; }; struct demo { struct who *owner; };'
  kernel later 6.9 'struct who { int id; }; struct demo { const struct who *owner; };'
  driver <<'END'
#if SINCE(6.5)
int f(struct demo *demo) { return demo->owner->id; }
#else
int f(struct demo *demo) { return demo->owner * 2; }
#endif
END
  port 0 old new
  make_in 0 drv later
  make_in 0 patched later
}

@test "a name that has gone on the target is not taken to have gone where it has not come yet" {
  kernel backported 5.14 'struct demo_iosys { int at; };'
  kernel early 5.10
  driver <<'END'
#if SINCE(5.18)
struct demo_iosys map = {1};
#elif SINCE(5.11)
struct demo_buf map = {1};
#else
int map = 1;
#endif
END
  port 0 backported
  make_in 0 patched early
}

@test "a name that is a macro on the targets still counts where it is a function" {
  kernel old 6.1 '#define demo_no_seek NULL'
  kernel new 6.12
  kernel early 5.10 'static inline int demo_no_seek(void) { return 0; }'
  driver <<'END'
#if !(SINCE(6.12))
void *seek = demo_no_seek;
#endif
END
  port 0 old new
  kfeat 0 configure --with-linux early --probes out/probes.toml
  assert_answers HAVE_DEMO_NO_SEEK=yes
}

@test "a member that no target still has is mended, though an #elif stands behind it" {
  kernel backported 5.14 'struct demo { int opf; };'
  kernel early 4.4 'struct demo { int rw; };'
  kernel between 5.10 'struct demo { int op; };'
  driver <<'END'
#if SINCE(6.0)
#define OP(demo) ((demo)->opf)
#elif SINCE(4.8)
#define OP(demo) ((demo)->op)
#else
#define OP(demo) ((demo)->rw)
#endif
int f(struct demo *demo) { return OP(demo); }
END
  port 0 backported
  make_in 0 patched early
  make_in 0 patched between
}
