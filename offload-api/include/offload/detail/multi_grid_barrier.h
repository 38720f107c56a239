/* The barrier between the grids of a multi-device launch.
 *
 * Each grid publishes how many barriers it has reached in a word that it alone
 * stores to, and reads the others' words. That needs no atomic operation on the
 * bus, and costs one store and one load after the last grid arrives. */
#ifndef OFFLOAD_DETAIL_MULTI_GRID_BARRIER_H
#define OFFLOAD_DETAIL_MULTI_GRID_BARRIER_H

#include "../multi_grid_abi.h"
#include "target.h"

/* Reading `Aborted` is a bus round trip, during which an arrival goes unseen.
 */
#define __OLX_POLLS_PER_ABORT_CHECK 32

OLX_DEVICE_INLINE uint32_t *__olx_arrivals_of(const olx_multi_grid_t *Grid,
                                              uint32_t GridRank) {
  return (uint32_t *)(uintptr_t)(Grid->Arrivals +
                                 (uint64_t)GridRank * OLX_MULTI_GRID_LINE_SIZE);
}

/* Waits until grid `Peer` has reached barrier `Round`, or never will. */
OLX_DEVICE_INLINE void __olx_await_grid(const olx_multi_grid_t *Grid,
                                        uint32_t Peer, uint32_t Round) {
  const uint32_t *Reached = __olx_arrivals_of(Grid, Peer);
  const uint32_t *Aborted =
      &((const olx_multi_grid_shared_t *)(uintptr_t)Grid->Shared)->Aborted;
  /* The peer may be one barrier ahead, and the counts wrap. */
  for (uint32_t Polls = 1; (int32_t)(__olx_load_system(Reached) - Round) < 0;
       ++Polls) {
    if (Polls % __OLX_POLLS_PER_ABORT_CHECK == 0 && __olx_load_system(Aborted))
      return;
    __olx_pause();
  }
}

/* Meets the other grids. Called between two grid barriers by every work-item of
 * the grid's first group, which has `Items` of them.
 *
 * The first grid barrier orders the whole grid's writes before the releasing
 * store here, and the second orders the acquiring loads before the whole grid's
 * reads, so no other work-item needs a system fence. */
OLX_DEVICE_INLINE void __olx_meet_grids(const olx_multi_grid_t *Grid,
                                        uint32_t Round, uint32_t Item,
                                        uint32_t Items) {
  const uint32_t Own = Grid->GridRank;
  const uint32_t Peers = Grid->NumGrids - 1;
  if (Item >= Peers)
    return;
  /* Work-items share out the peers, so that their round trips overlap. Each
   * announces the arrival, because on a CPU any of them may run first and keep
   * the others waiting. */
  __olx_store_system(__olx_arrivals_of(Grid, Own), Round);
  if (Item == 0)
    *__olx_multi_grid_round() = Round;
  for (uint32_t Peer = Item; Peer < Peers; Peer += Items)
    __olx_await_grid(Grid, Peer < Own ? Peer : Peer + 1, Round);
}

#endif
