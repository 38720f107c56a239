/* The loop that times barriers, the same for the host device and for OpenMP. */
#ifndef MEET_H
#define MEET_H

#include <stdint.h>

/* The harness knows both numbers. */
#define CHECK_INTERVAL 64
#define CELL_WORDS 32

/* Passes `Rounds` barriers. Now and then it publishes the round in its cell's
 * first word, and counts in the second whether it saw its neighbour's. Doing so
 * in every round would time cache misses instead. */
static inline __attribute__((always_inline)) void
meetRepeatedly(uint32_t *Cells, uint32_t Rounds, uint32_t Rank, uint32_t Count,
               void (*Barrier)(void)) {
  uint32_t *Own = Cells + Rank * CELL_WORDS;
  const uint32_t *Neighbour = Cells + (Rank + 1) % Count * CELL_WORDS;
  uint32_t Seen = 0;
  for (uint32_t Round = 1; Round <= Rounds; ++Round) {
    const int Checks = Round % CHECK_INTERVAL == 0;
    if (Checks)
      Own[0] = Round;
    Barrier();
    Seen += Checks && *Neighbour == Round;
  }
  Own[1] = Seen;
}

#endif
