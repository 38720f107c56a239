/* Destructors of C++ objects with static storage, for GPUs. A constructor
 * registers each, and they run in reverse when the program is unloaded. The
 * compiler defines CAPACITY as the number of places that register one. */

__attribute__((visibility("hidden"))) char __dso_handle;

static struct {
  void (*Destroy)(void *);
  void *Object;
} Registered[CAPACITY];
static unsigned Count;

__attribute__((visibility("hidden"))) int
__cxa_atexit(void (*Destroy)(void *), void *Object, void *Image) {
  (void)Image;
  unsigned Slot = __atomic_fetch_add(&Count, 1, __ATOMIC_RELAXED);
  if (Slot >= CAPACITY)
    __builtin_trap();
  Registered[Slot].Destroy = Destroy;
  Registered[Slot].Object = Object;
  return 0;
}

__attribute__((destructor)) static void destroy_registered(void) {
  for (unsigned Slot = Count; Slot-- > 0;)
    Registered[Slot].Destroy(Registered[Slot].Object);
}
