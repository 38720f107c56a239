/* One process for each device, on any number of machines. */
#include "../common/example.h"

#include <mpi.h>

#define LIMIT 100000
#define GROUP_SIZE 256

/* This process's number among those on its machine. */
static int localRank(void) {
  MPI_Comm Machine;
  int Rank;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                      &Machine);
  MPI_Comm_rank(Machine, &Rank);
  MPI_Comm_free(&Machine);
  return Rank;
}

static uint32_t countPrimes(ol_device_handle_t Device, const image_t *Image,
                            uint32_t First, uint32_t End) {
  ol_program_handle_t Program;
  ol_symbol_handle_t Kernel;
  void *Counter;
  check(olCreateProgram(Device, Image->Data, Image->Size, &Program));
  check(olGetSymbol(Program, "countPrimes", OL_SYMBOL_KIND_KERNEL, &Kernel));
  check(olMemAlloc(Device, OL_ALLOC_TYPE_MANAGED, sizeof(uint32_t), &Counter));
  *(uint32_t *)Counter = 0;

  const ol_kernel_launch_size_args_t Size = {
      1, {(End - First) / GROUP_SIZE + 1, 1, 1}, {GROUP_SIZE, 1, 1}, 0};
  void *Args[] = {&First, &End, &Counter};
  const size_t ArgSizes[] = {sizeof First, sizeof End, sizeof Counter};
  /* Without a queue, the call returns when the kernel has finished. */
  check(olLaunchKernel(NULL, Device, Kernel, &Size, NULL, 3, Args, ArgSizes));

  const uint32_t Count = *(uint32_t *)Counter;
  check(olMemFree(Counter));
  check(olDestroyProgram(Program));
  return Count;
}

int main(int Argc, char **Argv) {
  int Rank, Ranks;
  MPI_Init(&Argc, &Argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Ranks);

  check(olInit(NULL));
  image_t Image = readImage("primes.img");
  ol_device_handle_t Device = Image.Devices[localRank() % Image.NumDevices];
  char Uid[256];
  check(olGetDeviceInfo(Device, OL_DEVICE_INFO_UID, sizeof Uid, Uid));
  printf("rank %d uses %s\n", Rank, Uid);

  uint32_t Total, Own = countPrimes(Device, &Image, LIMIT * Rank / Ranks,
                                    LIMIT * (Rank + 1) / Ranks);
  MPI_Reduce(&Own, &Total, 1, MPI_UINT32_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (Rank == 0)
    printf("%u primes below %d\n", Total, LIMIT);

  free(Image.Data);
  check(olShutDown());
  MPI_Finalize();
  return 0;
}
