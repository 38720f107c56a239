/* Forks before, during and after the library's use. */
#include "client.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

static job_t Job;
static atomic_bool Done;

static pid_t spawn(void (*Child)(void)) {
  pid_t Process = fork();
  EXPECT(Process >= 0);
  if (Process == 0) {
    Child();
    /* Runs the library's exit handlers in the child too. */
    exit(0);
  }
  return Process;
}

static void await(pid_t Process) {
  int Status = -1;
  EXPECT(waitpid(Process, &Status, 0) == Process && Status == 0);
}

static void refused(ol_result_t Result) {
  EXPECT(Result && Result->Code == OL_ERRC_UNINITIALIZED);
  EXPECT(strstr(Result->Details, "fork"));
}

static void expect_refusals(void) {
  ol_queue_handle_t Queue;
  void *Block;
  refused(job_launch(&Job));
  refused(olSyncQueue(Job.Queue));
  refused(olCreateQueue(Job.Device, &Queue));
  refused(olMemAlloc(Job.Device, OL_ALLOC_TYPE_DEVICE, 64, &Block));
  refused(olMemFree(Job.Data));
  refused(olInit(NULL));
  refused(olShutDown());
}

/* Keeps the library's locks busy, so that a child inherits some of them held.
 */
static void *keep_busy(void *Unused) {
  while (!Done) {
    OK(olInit(NULL));
    OK(job_launch(&Job));
    EXPECT(olMemFree(&Unused));
    OK(olSyncQueue(Job.Queue));
    OK(olShutDown());
  }
  return NULL;
}

int main(int Count, char **Arguments) {
  EXPECT(Count == 2);
  pid_t Early = spawn(session);
  OK(olInit(NULL));
  Job = job_create();
  job_run(&Job);
  await(Early);

  pthread_t Thread;
  EXPECT(pthread_create(&Thread, NULL, keep_busy, NULL) == 0);
  for (int Left = atoi(Arguments[1]); Left > 0; --Left)
    await(spawn(expect_refusals));
  Done = true;
  pthread_join(Thread, NULL);

  job_run(&Job);
  job_destroy(&Job);
  OK(olShutDown());
  await(spawn(session));
}
