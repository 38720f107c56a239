/* The demo's solver: Jacobi iteration for the steady temperature of a square
 * plate whose edge is held fixed. This one source serves every device. */
#include <offload/cooperative.h>
#include <stddef.h>

/* Each point becomes the mean of its neighbours. The order of the additions is
 * the serial reference's, so that results are equal bit for bit. */
OLX_DEVICE_INLINE void relaxRow(const float *From, float *To, size_t Size,
                                size_t First, size_t Step) {
  const float *Above = From - Size, *Below = From + Size;
  for (size_t X = First; X < Size - 1; X += Step)
    To[X] = 0.25f * ((From[X - 1] + From[X + 1]) + (Above[X] + Below[X]));
}

/* The grid's groups share `Rows` rows from `FirstRow` on, and a group's
 * work-items share the columns. Results alternate between `To` and `From`. */
OLX_DEVICE_INLINE void solve(float *From, float *To, uint32_t Size,
                             uint32_t FirstRow, uint32_t Rows,
                             uint32_t Iterations) {
  const uint32_t Group = olx_block_id(0), Groups = olx_num_blocks(0);
  const uint32_t Item = olx_thread_id(0), Items = olx_num_threads(0);
  const size_t Begin = FirstRow + Rows * Group / Groups;
  const size_t End = FirstRow + Rows * (Group + 1) / Groups;
  for (uint32_t Iteration = 0; Iteration < Iterations; ++Iteration) {
    /* On one device this is the grid barrier. */
    if (Iteration > 0)
      olx_multi_grid_sync();
    for (size_t Y = Begin; Y < End; ++Y) {
      /* A CPU runs groups of one, and a constant step gives it vector code. */
      if (Items == 1)
        relaxRow(From + Y * Size, To + Y * Size, Size, 1, 1);
      else
        relaxRow(From + Y * Size, To + Y * Size, Size, 1 + Item, Items);
    }
    float *Latest = To;
    To = From;
    From = Latest;
  }
}

#if defined(__NVPTX__) || defined(__AMDGCN__) || defined(__OLX_CC__)
#include <gpuintrin.h>
__gpu_kernel void relax(float *From, float *To, uint32_t Size,
                        uint32_t FirstRow, uint32_t Rows, uint32_t Iterations) {
  solve(From, To, Size, FirstRow, Rows, Iterations);
}
#else
#include <offload/host_kernel.h>
OLX_KERNEL(relax, (float *, From), (float *, To), (uint32_t, Size),
           (uint32_t, FirstRow), (uint32_t, Rows), (uint32_t, Iterations)) {
  solve(From, To, Size, FirstRow, Rows, Iterations);
}
#endif
