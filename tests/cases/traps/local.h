#define TRAP_LOCAL 1
