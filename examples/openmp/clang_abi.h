/* The data that clang 22 passes to an OpenMP runtime, as far as runtime.c reads
 * it. */
#ifndef CLANG_ABI_H
#define CLANG_ABI_H

#include <stddef.h>
#include <stdint.h>

/* A target region: the address that stands for it, and its kernel's name. */
typedef struct entry_t {
  uint64_t Header[2];
  void *Region;
  const char *Name;
  uint64_t Unused[3];
} entry_t;

typedef struct device_image_t {
  const char *Begin, *End;
  const entry_t *Entries, *EntriesEnd;
} device_image_t;

typedef struct binary_t {
  int32_t NumImages;
  const device_image_t *Images;
} binary_t;

enum map_type_t {
  MAP_TO = 0x1,
  MAP_FROM = 0x2,
  MAP_PARAMETER = 0x20,
  MAP_BY_VALUE = 0x100
};

/* A region's map clauses. Each names `Sizes[i]` bytes at `Begins[i]`, inside
 * the variable at `Bases[i]`. */
typedef struct maps_t {
  uint32_t Version, Count;
  char **Bases, **Begins;
  const int64_t *Sizes, *Types;
} maps_t;

/* The start of a task. The compiler's private copies follow it. */
typedef struct task_t {
  void *Shared;
  int32_t (*Run)(int32_t Thread, struct task_t *Task);
} task_t;

typedef struct dependence_t {
  void *Address;
  size_t Size;
  uint8_t Kind;
} dependence_t;

#endif
