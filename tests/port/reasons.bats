#!/usr/bin/env bats
# Which change port takes for a test's reason, and when it leaves a test alone.
# shellcheck disable=SC2154  # bats sets stderr

load lib

@test "two tests of one version get a probe each, and build where only one change is backported" {
  kernel old 6.1 'struct demo { int size; };' 'static inline int demo_put(int a) { return a; }'
  kernel new 6.5 'struct demo { int bytes; };' 'static inline int demo_put(int a, int b) { return a; }'
  kernel half 6.1 'struct demo { int bytes; };' 'static inline int demo_put(int a) { return a; }'
  driver <<'END'
int f(struct demo *demo)
{
#if SINCE(6.5)
	int size = demo->bytes;
#else
	int size = demo->size;
#endif
#if SINCE(6.5)
	return demo_put(size, 0);
#else
	return demo_put(size);
#endif
}
END
  port 0 old new
  assert_conditions 'defined(HAVE_DEMO_BYTES)' 'defined(HAVE_DEMO_PUT_2ARGS)'
  make_in 0 patched half
  port 0 old new half
  [ "$(jq -c '[.tests[].wrong_on]' report)" = '[["6.1.0-half"],[]]' ]
}

@test "a name that only came with the change is not taken for the reason" {
  kernel old 6.1 'static inline int demo_put(int a) { return a; }' 'static inline int demo_get(char *a) { return 0; }'
  kernel new 6.5 '#define DEMO_PLAIN 0' 'static inline int demo_put(int a, int b) { return a; }' \
    'static inline int demo_get(const char *a) { return 0; }'
  kernel between 6.3 '#define DEMO_PLAIN 0' 'static inline int demo_put(int a) { return a; }' \
    'static inline int demo_get(const char *a) { return 0; }'
  driver <<'END'
#if SINCE(6.5)
#define PUT(name) demo_put(demo_get(name), DEMO_PLAIN)
#else
#define PUT(name) demo_put(demo_get(name))
#endif
int f(char *name) { return PUT(name); }
END
  port 0 old new
  assert_conditions 'defined(HAVE_DEMO_PUT_2ARGS)'
  make_in 0 patched between
}

@test "tests that work only together share a probe, and a later harmless change does not turn it" {
  kernel old 6.1 'static inline void demo_add(char *name) {}'
  kernel new 6.5 'static inline int demo_add(char *name) { return 0; }'
  kernel later 6.9 'static inline int demo_add(const char *name) { return 0; }'
  driver <<'END'
int f(char *name)
{
#if SINCE(6.5)
	int error;
#endif
#if SINCE(6.5)
	error = demo_add(name);
	return error;
#else
	demo_add(name);
	return 0;
#endif
}
END
  port 0 old new
  assert_conditions 'defined(HAVE_DEMO_ADD_INT)' 'defined(HAVE_DEMO_ADD_INT)'
  kfeat 0 configure --with-linux later --probes out/probes.toml
  assert_answers HAVE_DEMO_ADD_INT=yes
}

@test "a fallback that the kernel now defines, and an include that it now needs, are found" {
  kernel old 6.1 'static inline int demo_count(void) { return 0; }'
  kernel new 6.1 'static inline int demo_helper(void) { return 0; }'
  echo 'static inline int demo_count(void) { return 0; }' >new/include/linux/demo_count.h
  driver <<'END'
#if SINCE(6.4)
#include <linux/demo_count.h>
#endif
#if !(SINCE(6.5))
static inline int demo_helper(void) { return 0; }
#endif
int f(void) { return demo_helper(); }
int g(void) { return demo_count(); }
END
  port 0 old new
  assert_conditions 'defined(HAVE_LINUX_DEMO_COUNT_H)' '!defined(HAVE_DEMO_HELPER)'
  [ "$(jq -c '[.targets[].built_before] | sort' report)" = '[false,true]' ]
}

@test "RHEL's macros and the driver's own are tests too, and the rest of a condition stays" {
  local new='enum { DEMO_A, DEMO_B, DEMO_C };'
  kernel old 6.1 'enum { DEMO_OLD };'
  kernel rhel 5.14 "$new"
  printf '%s\n' '#define RHEL_RELEASE_VERSION(a, b) (((a) << 8) + (b))' '#define RHEL_RELEASE_CODE 2308' \
    >>rhel/include/generated/uapi/linux/version.h
  driver <<'END'
#ifdef RHEL_RELEASE_CODE
#define MY_RHEL(a, b) (RHEL_RELEASE_CODE >= RHEL_RELEASE_VERSION(a, b))
#else
#define MY_RHEL(a, b) 0
#endif
#define MY_VERSION KERNEL_VERSION(1, 2, 3)
#if MY_VERSION > KERNEL_VERSION(1, 0, 0)
int values[] = {
#endif
#if MY_RHEL(9, 5)
	DEMO_A,
#else
	DEMO_OLD,
#endif
#if defined(MODULE) && (SINCE(6.5) || \
			MY_RHEL(9, 0)) /* why */
	DEMO_B,
#endif
#if !defined(MODULE)
#elif(SINCE(6.5))
	DEMO_C,
#else
	DEMO_OLD,
#endif
};
END
  port 0 old rhel
  assert_conditions 'defined(HAVE_DEMO_A)' 'defined(HAVE_DEMO_B)' 'defined(HAVE_DEMO_C)'
  grep -qxF '#if defined(MODULE) && defined(HAVE_DEMO_B) /* why */' patched/d.c
  grep -qxF '#elif defined(HAVE_DEMO_C)' patched/d.c
}

@test "where working kernels compile both branches and disagree, the test stays and is only overruled" {
  kernel old 6.1 'enum { DEMO_OLD, DEMO_NEW };'
  kernel new 6.5 'enum { DEMO_OLD, DEMO_NEW };'
  kernel backported 6.0 'enum { DEMO_NEW };'
  driver <<'END'
#if SINCE(6.5)
int value = DEMO_NEW;
#else
int value = DEMO_OLD;
#endif
END
  port 0 old new backported
  assert_conditions 'LINUX_VERSION_CODE >= KERNEL_VERSION(6, 5, 0) || !defined(HAVE_DEMO_OLD)'
}

@test "a probe that would change the code of a working kernel is not used" {
  kernel oldest 5.0 'enum { DEMO_OLD };'
  kernel old 6.1 'enum { DEMO_OLD, DEMO_NEW };'
  kernel new 6.5 'enum { DEMO_OLD, DEMO_NEW };'
  driver <<'END'
#if SINCE(6.5)
int value = DEMO_NEW;
#else
int value = DEMO_OLD;
#if SINCE(2.6) && defined(NEVER)
#if SINCE(3.0)
#endif
#endif
#endif
END
  port 0 oldest old new
  assert_conditions no_probe_fits same_branch not_compiled
  [ ! -s out/port.patch ]
}

@test "code that has gone out of date is not dropped, and its errors come with a likely successor" {
  kernel ancient 3.0
  kernel old 6.1 'struct demo { long a; short apptag; long b; };'
  kernel new 6.5 'struct demo { long a; short lbat; long b; };'
  driver <<'END'
#if SINCE(4.0)
void tag(struct demo *demo) { demo->apptag = 1; }
#endif
END
  kfeat 1 port drv ancient old new -o out
  assert_has "$output" 'still failing on 6.5.0-new' "drv/d.c:5: error: 'struct demo' has no member named 'apptag'" \
    guess 'short lbat;'
  grep -qE '^6.5.0-new +1 error +1 error$' <<<"$output"
  [ ! -s out/port.patch ]
}

@test "a name that no target has is also looked for in the header that only older kernels include" {
  kernel new 6.1
  echo 'struct demo_lock { int held; };' >new/include/linux/demo_lock.h
  kernel old 6.1
  echo 'struct demo_hold { int held; };' >old/include/linux/demo_hold.h
  driver <<'END'
#if SINCE(6.4)
#include <linux/demo_lock.h>
#else
#include <linux/demo_hold.h>
#endif
#if SINCE(6.5)
struct mine { struct demo_lock lock; };
#else
struct mine { struct demo_hold lock; };
#endif
END
  port 0 new
  assert_conditions 'defined(HAVE_LINUX_DEMO_LOCK_H) && !defined(HAVE_LINUX_DEMO_HOLD_H)' \
    'defined(HAVE_STRUCT_DEMO_LOCK) && !defined(HAVE_STRUCT_DEMO_HOLD)'
  make_in 0 patched old
}

@test "a compile error is mended although a link error lies behind it" {
  kernel new 6.1 'int demo_new(void), demo_other(void);'
  driver <<'END'
#if SINCE(6.5)
int f(void) { return demo_new() + demo_other(); }
#else
int f(void) { return demo_old() + demo_other(); }
#endif
END
  port 1 new
  assert_conditions 'defined(HAVE_DEMO_NEW) && !defined(HAVE_DEMO_OLD)'
  assert_has "$(jq -r '.targets[0].errors[].message' report)" '"demo_new"' undefined
}

@test "out-of-date code is not dropped when only the oldest and the newest kernel are given" {
  kernel ancient 3.0 'struct demo { long a; long b; };'
  kernel new 6.5 'struct demo { long a; short lbat; long b; };'
  driver <<'END'
void tag(struct demo *demo)
{
#if SINCE(4.0)
	demo->apptag = 1;
#endif
}
END
  kfeat 1 port drv ancient new -o out
  [ ! -s out/port.patch ]
}

@test "the driver's own FW_VERSION stays in the condition" {
  kernel old 6.1
  kernel new 6.5 'static inline void demo_fast(void) {}'
  driver <<'END'
#ifndef FW_VERSION
#define FW_VERSION 2
#endif
#if SINCE(6.5) && FW_VERSION >= 2
void f(void) { demo_fast(); }
#endif
END
  port 0 old new
  grep -q '^#if.*FW_VERSION >= 2' patched/d.c
}

@test "half of a pair is not converted without a word about the other half" {
  kernel old 6.1 'static inline void *demo_open(int a) { return 0; }'
  kernel new 6.5 'static inline void *demo_open(int a, int b) { return 0; }'
  driver <<'END'
int f(void)
{
#if SINCE(6.5)
	void *disk = demo_open(1, 0);
#else
	void *disk = demo_open(1);
#endif
#if SINCE(6.5)
	return IS_ERR(disk);
#else
	return !disk;
#endif
}
END
  kfeat 0 port drv old new -o out
  assert_has "$output" 'check it'
}

@test "a kernel macro whose arguments changed is mended on a lone backport" {
  kernel lying 5.14 '#define demo_ok(a) (a)'
  driver <<'END'
#if SINCE(6.5)
int f(void) { return demo_ok(1); }
#else
int f(void) { return demo_ok(0, 1); }
#endif
END
  port 0 lying
  assert_conditions 'defined(HAVE_DEMO_OK_1ARG)'
}

@test "a branch that passes an integer for a pointer gets a notice, since its target builds" {
  kernel old 6.1 'static inline int demo_get(int mode) { return 0; }'
  kernel new 6.5 'static inline int demo_get(void *holder) { return 0; }'
  kernel lying 5.14 'static inline int demo_get(void *holder) { return 0; }'
  driver <<'END'
#if SINCE(6.5)
int f(void *holder) { return demo_get(holder); }
#else
int f(void *holder) { return demo_get(3); }
#endif
END
  port 0 old new lying
  assert_has "$stderr" '5.14.0-lying builds, so its code stays as it is' 'makes pointer from integer'
}

@test "a driver's flag may have a built-in probe's name" {
  kernel old 6.1
  KERNEL=$K612 kernel new 6.12
  driver <<'END'
#include <linux/bio.h>
#if SINCE(6.11)
#define HAVE_LINUX_BIO_INTEGRITY_HEADER
#endif
#ifdef HAVE_LINUX_BIO_INTEGRITY_HEADER
#include <linux/bio-integrity.h>
#endif
void *add = bio_integrity_add_page;
END
  echo 'ccflags-y += -Werror' >>drv/Kbuild
  port 0 old new
  assert_conditions 'defined(HAVE_LINUX_BIO_INTEGRITY_H)'
}

@test "no test is turned to be rid of an import while another is missing too" {
  kernel new 6.1 'int demo_first(void), demo_second(void);'
  driver <<'END'
int f(void)
{
#if !(SINCE(6.5))
	demo_first();
#endif
	return demo_second();
}
END
  port 1 new
  [ ! -s out/port.patch ]
}

@test "a test inside a branch that the search had first turned off is converted too" {
  kernel new 5.0 'static inline void demo_put(void) {}'
  driver <<'END'
#if !(SINCE(5.10))
void legacy(void)
{
#if SINCE(5.9)
	demo_put();
#else
	demo_put_unlocked();
#endif
}
#endif
#if SINCE(5.18)
#elif SINCE(4.11)
#include <linux/demo_map.h>
#endif
END
  port 0 new
  assert_conditions same_branch 'defined(HAVE_DEMO_PUT) && !defined(HAVE_DEMO_PUT_UNLOCKED)' \
    '!defined(HAVE_LINUX_DEMO_MAP_H)' not_compiled
}

@test "a header that compiles only after the driver's other includes still gives a probe" {
  kernel old 6.1 'typedef int demo_t;'
  kernel new 6.1 'typedef int demo_t;'
  echo 'static inline demo_t demo_read(int a) { return a; }' >old/include/linux/demo_page.h
  echo 'static inline demo_t demo_read(int a, int b) { return a; }' >new/include/linux/demo_page.h
  driver <<'END'
#include <linux/demo_page.h>
#if SINCE(6.5)
int f(void) { return demo_read(1, 2); }
#else
int f(void) { return demo_read(1); }
#endif
END
  port 0 old new
  assert_conditions 'defined(HAVE_DEMO_READ_2ARGS)'
  assert_lacks "$stderr" 'cannot be asked'
}

@test "a newer branch is preferred to an older one that would only hide the error" {
  kernel old 4.18 'struct demo_ops { int owner; };'
  kernel backported 5.14 'struct demo_ops { int owner; void (*submit)(void); };'
  driver <<'END'
#if SINCE(5.16)
void submit(void) {}
#else
int submit(void) { return 0; }
#endif
struct demo_ops ops = {
#if SINCE(5.9)
	.submit = submit,
#else
	.owner = 1,
#endif
};
END
  port 0 old backported
  assert_conditions 'defined(HAVE_DEMO_OPS_SUBMIT_VOID)' 'defined(HAVE_DEMO_OPS_SUBMIT)'
}

@test "a kernel that claims a later version than its headers have gets the older branch" {
  kernel boastful 6.12 'enum { DEMO_OLD };'
  driver <<'END'
#if SINCE(6.5)
int value = DEMO_NEW;
#else
int value = DEMO_OLD;
#endif
END
  port 0 boastful
  assert_has "$(conditions)" 'defined(HAVE_DEMO_NEW)'
}
