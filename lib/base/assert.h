// Checks of the library's own invariants, in debug builds only. Bad input and a host's mistakes are
// never asserted: they return an error in every build.
#ifndef FSB_ASSERT_H
#define FSB_ASSERT_H

#ifdef FSB_DEBUG
#include <assert.h>
#define FSB_ASSERT(condition) assert(condition)
#else
// The condition is still compiled, so that it cannot rot, but is never evaluated.
#define FSB_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
