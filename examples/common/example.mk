# What the Makefiles share. `make TARGET=sm_90` builds the kernels for a GPU.
TARGET ?= host
CFLAGS ?= -O2 -Wall -Wextra
OFFLOAD_CFLAGS := $(shell pkg-config --cflags offload)
OFFLOAD_LIBS := $(shell pkg-config --libs offload) \
	-Wl,-rpath,$(shell pkg-config --variable=libdir offload)

%.img: %.c
	ol cc --target $(TARGET) $< -o $@
