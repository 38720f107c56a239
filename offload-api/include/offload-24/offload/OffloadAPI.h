/* Makes <offload/OffloadAPI.h> mean LLVM 24's under -I.../offload-24. */
#include "../OffloadAPI.h"
