/* The additions, on top of LLVM 24's API. */
#include "OffloadAPI.h"

#include "../offload/OffloadExt.h"
