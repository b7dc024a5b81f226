#include <asm-generic/gauge.h>
