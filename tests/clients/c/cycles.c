/* cycles LIBRARY COUNT: loads the library, uses it and unloads it, again and
 * again, and checks that nothing is left behind or piles up. */
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>

static void *Library;
#define OL(Name) ((__typeof__(Name) *)dlsym(Library, #Name))

#include "client.h"

static int count_entries(const char *Path) {
  DIR *Folder = opendir(Path);
  int Count = 0;
  while (readdir(Folder))
    ++Count;
  closedir(Folder);
  return Count;
}

/* A joined thread stays listed for a moment. */
static bool threads_fall_to(int Count) {
  for (int Tries = 0; Tries < 10000; ++Tries, usleep(1000))
    if (count_entries("/proc/self/task") == Count)
      return true;
  return false;
}

/* The C library keeps stacks and heaps for later threads; those have no file.
 */
static int count_mapped_files(void) {
  FILE *Maps = fopen("/proc/self/maps", "r");
  char Line[4352];
  int Count = 0;
  while (fgets(Line, sizeof Line, Maps))
    Count += strchr(Line, '/') != NULL;
  fclose(Maps);
  return Count;
}

static void cycle(const char *Path) {
  Library = dlopen(Path, RTLD_NOW | RTLD_LOCAL);
  EXPECT(Library);
  session();
  EXPECT(dlclose(Library) == 0);
}

int main(int Count, char **Arguments) {
  EXPECT(Count == 3);
  int Threads = count_entries("/proc/self/task");
  int Descriptors = count_entries("/proc/self/fd");
  cycle(Arguments[1]);
  int Files = count_mapped_files();
  size_t Heap = mallinfo2().uordblks;
  for (int Cycle = 1; Cycle < atoi(Arguments[2]); ++Cycle) {
    cycle(Arguments[1]);
    EXPECT(threads_fall_to(Threads));
    EXPECT(count_entries("/proc/self/fd") == Descriptors);
    EXPECT(count_mapped_files() == Files);
  }
  printf("%ld\n", (long)(mallinfo2().uordblks - Heap));
}
