include ../common/example.mk

run: main
	./main

# The object holds host code, and the regions once more for the device.
main.o: main.c
	clang-22 $(CFLAGS) -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu -c $< -o $@

# This links and embeds the device image. Without -fopenmp, LLVM's runtimes stay out.
main: main.o runtime.c
	clang-22 $(CFLAGS) --offload-link $(OFFLOAD_CFLAGS) $^ $(OFFLOAD_LIBS) -o $@
