/* Prints a line for each plugin, then runs a kernel on the host. */
#include "client.h"

static bool print(const olx_plugin_info_t *Plugin, void *Unused) {
  (void)Unused;
  printf("%s: %u devices: %s\n", Plugin->Path, Plugin->NumDevices,
         Plugin->Reason ? Plugin->Reason : "");
  return true;
}

int main(int Count, char **Arguments) {
  OK(olInit(NULL));
  OK(olxIteratePlugins(print, NULL));
  if (Count == 1 || strcmp(Arguments[1], "--list-only") != 0)
    session();
  OK(olShutDown());
}
