/* Makes an image have a variable, and kernels to run at load and unload. */
__attribute__((visibility("protected"))) volatile int counter;

__attribute__((constructor)) static void begin(void) { counter = 1; }

__attribute__((destructor)) static void end(void) { counter = 2; }
