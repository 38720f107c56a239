/* A kernel written to the ABI directly, as a compiler that splits barriers into
 * loops would emit it. `-DFIELDS=...` overrides parts of the descriptor. */
#include <offload/host_kernel_abi.h>

#pragma GCC diagnostic ignored "-Woverride-init"

/* Each work-item keeps its position across a barrier, then adds the sum of all
 * positions, which is in static shared memory. */
static void run_group(const void *Args, olx_host_group_t *Group) {
  uint32_t *Out = *(uint32_t *const *)Args;
  uint32_t *Sum = Group->StaticShared, *Kept = Group->Scratch;
  const uint32_t Items = Group->NumThreads[0];
  *Sum = 0;
  for (uint32_t Item = 0; Item < Items; ++Item) {
    Kept[Item] = Item;
    *Sum += Item;
  }
  Group->GridBarrier(Group);
  for (uint32_t Item = 0; Item < Items; ++Item)
    Out[Group->BlockId[0] * Items + Item] = Kept[Item] + *Sum;
}

static const uint32_t Layout[] = {0, sizeof(uint32_t *)};

const olx_host_kernel_t __olx_kernel_split = {
    .StructSize = sizeof(olx_host_kernel_t),
    .AbiVersion = OLX_HOST_ABI_VERSION,
    .RunGroup = run_group,
    .ArgLayout = Layout,
    .NumArgs = 1,
    .ArgsSize = sizeof(uint32_t *),
    .Lanes = OLX_HOST_LANES,
    .MaxGroupSize = 128,
    .StaticSharedSize = sizeof(uint32_t),
    .ScratchPerItem = sizeof(uint32_t),
#ifdef FIELDS
    FIELDS
#endif
};
