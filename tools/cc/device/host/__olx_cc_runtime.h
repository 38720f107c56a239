/* Joins compiled kernels to the host kernel ABI. The compiler includes this in
 * a file that lists the kernels, and links the result into the image. */
#define __OLX_CC_RUNTIME
#include <__olx_cc_intrinsics.h>
#include <offload/detail/host_cpu_features.h>
#include <stdio.h>

/* Constructors and destructors run as the only work-item of no launch. */
static olx_host_group_t NoGroup = {.NumBlocks = {1, 1, 1},
                                   .NumThreads = {1, 1, 1}};

/* The running work-item of a kernel that is not split. */
typedef struct {
  olx_host_group_t *Group;
  uint32_t Id[3];
  uint32_t Polls;
  uint32_t StaticSharedSize;
  uintptr_t StackTop;
} item_t;
static __thread item_t Current = {.Group = &NoGroup};

/* Split kernels call the `read` form, once for the whole group. */
#define DEFINE_QUERY(Type, Name, Member)                                       \
  Type __olx_cc_read_##Name(const olx_host_group_t *Group) {                   \
    return (Type)Group->Member;                                                \
  }                                                                            \
  Type __olx_cc_get_##Name(void) { return __olx_cc_read_##Name(Current.Group); }
__OLX_CC_GROUP_QUERIES(DEFINE_QUERY)

uint32_t __olx_cc_thread_id_x(void) { return Current.Id[0]; }
uint32_t __olx_cc_thread_id_y(void) { return Current.Id[1]; }
uint32_t __olx_cc_thread_id_z(void) { return Current.Id[2]; }

static uint32_t position(item_t Item) {
  const uint32_t *Size = Item.Group->NumThreads;
  return Item.Id[0] + Size[0] * (Item.Id[1] + Size[1] * Item.Id[2]);
}

void __olx_cc_barrier(uint32_t Site) {
  item_t Self = Current;
  if (Self.Group != &NoGroup)
    Self.Group->Barrier(Self.Group, position(Self), Site);
  Current = Self;
}

void __olx_cc_grid_barrier(uint32_t Site) {
  __olx_cc_barrier(Site | OLX_HOST_SITE_GRID);
}

void __olx_cc_yield(void) {
  item_t Self = Current;
  if (Self.Group != &NoGroup)
    Self.Group->Yield(Self.Group, position(Self));
  Current = Self;
}

void __olx_cc_pause(void) { __olx_cc_yield(); }

/* Runs before each access that could be part of a wait. Most are not, so only
 * a work-item that keeps at it gives way. */
void __olx_cc_poll(void) {
  enum { PollsPerYield = 64 };
  if (++Current.Polls % PollsPerYield == 0)
    __olx_cc_yield();
}

void __olx_cc_exit(void) {
  if (Current.Group != &NoGroup)
    Current.Group->Exit(Current.Group, position(Current));
  __builtin_trap();
}

int __olx_cc_is_local(const void *Address) {
  const olx_host_group_t *Group = Current.Group;
  uintptr_t At = (uintptr_t)Address;
  return At - (uintptr_t)Group->StaticShared < Current.StaticSharedSize ||
         At - (uintptr_t)Group->DynamicShared < Group->DynamicSharedSize;
}

/* Has a frame of its own, which lies below all of the work-item's. */
__attribute__((noinline)) int __olx_cc_is_private(const void *Address) {
  uintptr_t At = (uintptr_t)Address;
  return (uintptr_t)__builtin_frame_address(0) < At && At < Current.StackTop;
}

uint32_t __olx_cc_load_from_grid(const uint32_t *Word) {
  return __atomic_load_n(Word, __ATOMIC_ACQUIRE);
}

void __olx_cc_group_pause(olx_host_group_t *Group) { Group->Pause(Group); }

void __olx_cc_group_grid_barrier(olx_host_group_t *Group) {
  Group->GridBarrier(Group);
}

void __olx_cc_group_diverged(olx_host_group_t *Group) {
  Group->Stop(Group, OLX_HOST_STOP_DIVERGENT_BARRIER, NULL);
}

/* The C library's two would end the process; a kernel only ends its launch. */
void __olx_cc_abort(void) { __builtin_trap(); }

void __olx_cc_assert_fail(const char *Condition, const char *File,
                          unsigned Line, const char *Function) {
  fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", File, Line, Function,
          Condition);
  __builtin_trap();
}

typedef void run_item_t(const void *, olx_host_group_t *, uint32_t, uint32_t,
                        uint32_t);

__OLX_CC_INLINE void run_items(run_item_t *RunItem, const void *Args,
                               olx_host_group_t *Group) {
  for (uint32_t Z = 0; Z < Group->NumThreads[2]; ++Z)
    for (uint32_t Y = 0; Y < Group->NumThreads[1]; ++Y)
      for (uint32_t X = 0; X < Group->NumThreads[0]; ++X) {
        RunItem(Args, Group, X, Y, Z);
        if (Group->OnFibers)
          return;
      }
}

/* Both macros define `run_group_N` and `RUN_ITEM_N` for `kernel_N`, to which
 * the compiler then gives the kernel's name. */
#define SPLIT_KERNEL(N, Shared)                                                \
  void kernel_##N(const void *, olx_host_group_t *, __OLX_CC_SHARED void *,    \
                  __OLX_CC_SHARED void *, void *);                             \
  static void run_group_##N(const void *Args, olx_host_group_t *Group) {       \
    kernel_##N(Args, Group, __olx_cc_read_static_shared(Group),                \
               __olx_cc_read_dynamic_shared(Group), Group->Scratch);           \
  }                                                                            \
  static run_item_t *const RUN_ITEM_##N = NULL;

#define FIBER_KERNEL(N, Shared)                                                \
  void kernel_##N(const void *);                                               \
  static void run_item_##N(const void *Args, olx_host_group_t *Group,          \
                           uint32_t X, uint32_t Y, uint32_t Z) {               \
    uintptr_t StackTop = (uintptr_t)__builtin_frame_address(0);                \
    Current = (item_t){Group, {X, Y, Z}, 0, Shared, StackTop};                 \
    kernel_##N(Args);                                                          \
    Current = (item_t){.Group = &NoGroup};                                     \
  }                                                                            \
  static void run_group_##N(const void *Args, olx_host_group_t *Group) {       \
    run_items(run_item_##N, Args, Group);                                      \
  }                                                                            \
  static run_item_t *const RUN_ITEM_##N = run_item_##N;

/* `Kind` is one of the two above; the rest are members of the descriptor. */
#define KERNEL(Kind, N, Name, Shared, ...)                                     \
  Kind(N, Shared) const olx_host_kernel_t Descriptor##N __asm__(               \
      OLX_HOST_KERNEL_PREFIX Name) = {.StructSize = sizeof(olx_host_kernel_t), \
                                      .AbiVersion = OLX_HOST_ABI_VERSION,      \
                                      .CpuFeatures = OLX_HOST_CPU_FEATURES,    \
                                      .RunGroup = run_group_##N,               \
                                      .RunItem = RUN_ITEM_##N,                 \
                                      .Lanes = OLX_HOST_LANES,                 \
                                      .StaticSharedSize = Shared,              \
                                      __VA_ARGS__};
