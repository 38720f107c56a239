/* PoCL's side of the host group. */

kernel void increment(global uint *Counter) { ++*Counter; }

kernel void triad(global float *A, global const float *B, global const float *C,
                  float Scale) {
  const size_t I = get_global_id(0);
  A[I] = B[I] + Scale * C[I];
}
