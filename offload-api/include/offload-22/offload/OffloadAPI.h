/* Makes <offload/OffloadAPI.h> mean LLVM 22's under -I.../offload-22. */
#include "../OffloadAPI.h"
