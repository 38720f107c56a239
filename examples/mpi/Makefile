include ../common/example.mk

RANKS ?= 2

# Unbound, because the host device uses only the cores that its process may run on.
run: main primes.img
	mpirun --oversubscribe --bind-to none -n $(RANKS) ./main

main: main.c
	mpicc $(CFLAGS) $(OFFLOAD_CFLAGS) $< $(OFFLOAD_LIBS) -o $@
