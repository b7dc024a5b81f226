#ifndef HAVE_DEMO_REPLACED
static inline int demo_replaced(void)
{
	return 0;
}
#endif

#ifdef HAVE_DEMO_GUARDED_2ARGS
#define compat_guarded(count) demo_guarded(count, 0)
#else
#define compat_guarded(count) demo_guarded(count)
#endif

#define compat_used() demo_gone() /* drift: vanished demo_gone */
#define compat_never_used() demo_unused()
