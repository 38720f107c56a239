/* Has the functions of constructors.hip run at load and unload. */
void construct(void), destroy(void);

__attribute__((constructor)) static void begin(void) { construct(); }

__attribute__((destructor)) static void end(void) { destroy(); }
