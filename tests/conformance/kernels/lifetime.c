/* A program with constructors and destructors, and with a kernel that is named
 * like one in basic.c. t is a work-item's x index in its group. */
#include <gpuintrin.h>
#include <stdint.h>

/* Volatile, or the compiler would run the constructors itself. */
static volatile uint32_t constructed;

/* They give 100 only when run lowest priority number first. */
__attribute__((constructor(302))) static void then_triple(void) {
  constructed = constructed * 3;
}
__attribute__((constructor(1000))) static void last_add(void) {
  constructed = constructed + 10;
}
__attribute__((constructor(301))) static void first_set(void) {
  constructed = 30;
}

/* out[t] = 100 + t. */
__gpu_kernel void read_constructed(uint32_t *out) {
  out[__gpu_thread_id_x()] = constructed + __gpu_thread_id_x();
}

/* out[t] = t + 1, unlike its namesake. */
__gpu_kernel void iota(uint32_t *out) {
  out[__gpu_thread_id_x()] = __gpu_thread_id_x() + 1;
}

static uint32_t *volatile farewell;

/* Gives the destructors a word to change. Run it with one work-item. */
__gpu_kernel void set_farewell(uint32_t *word) { farewell = word; }

static void append_digit(uint32_t digit) {
  if (farewell)
    *farewell = *farewell * 10 + digit;
}

/* Highest priority number first, they turn a word of 0 into 12. */
__attribute__((destructor(301))) static void append_two(void) {
  append_digit(2);
}
__attribute__((destructor(302))) static void append_one(void) {
  append_digit(1);
}
