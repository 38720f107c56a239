include ../common/example.mk

run: main rotate.img
	./main

main: main.c
	$(CC) $(CFLAGS) $(OFFLOAD_CFLAGS) $< $(OFFLOAD_LIBS) -o $@
