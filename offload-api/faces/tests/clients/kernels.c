/* The clients' image for the host device. */
#include <offload/host_kernel.h>

/* Its arguments have padding between them when they are packed. */
OLX_KERNEL(add, (char, Small), (int *, Out), (short, Medium)) {
  Out[olx_global_id(0)] += Small + Medium + (int)olx_global_id(0);
}

OLX_KERNEL(fail) { olx_trap("on purpose"); }

/* Functions without a descriptor, in the two conventions. */
void plain_values(long *Out, long Value) {
  __atomic_fetch_add(Out, Value, __ATOMIC_RELAXED);
}
void plain_array(void **Args) { **(long **)Args[0] += *(long *)Args[1]; }

/* If a client sets it, the destructor writes 1 there. */
int *unload_witness;

__attribute__((destructor)) static void witnessUnload(void) {
  if (unload_witness)
    __atomic_store_n(unload_witness, 1, __ATOMIC_SEQ_CST);
}
