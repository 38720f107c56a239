/* Makes <offload/OffloadExt.h> build on LLVM 24 under -I.../offload-24. */
#include "../OffloadExt.h"
