/* Needs the header beside it, and has a warning that must not decide. */
#include "local.h"

static int unused = TRAP_LOCAL;
