/* Cooperative groups: a block, its parts, a grid and a multi-grid. */
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#include "offload_device/all.h"

#include "offload_device/groups.h"
#include "offload_device/tiles.h"
#include "offload_device/warp_groups.h"

#endif
