/* What the clients share. Without an argument a client lists its cases; with
 * one it runs that case, and exits with 1 at the first check that fails. */
#include <stdbool.h> /* LLVM's own header uses bool without it. */

#include <offload/OffloadAPI.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FAIL(...)                                                              \
  (fprintf(stderr, "%s:%d: ", __FILE__, __LINE__),                             \
   fprintf(stderr, __VA_ARGS__), _Exit(1))

#define CHECK(Condition) ((Condition) ? (void)0 : FAIL("not %s\n", #Condition))

/* The call must give this code, named without OL_ERRC_. */
#define GIVES(Name, Call)                                                      \
  do {                                                                         \
    ol_result_t Outcome = (Call);                                              \
    if ((Outcome ? Outcome->Code : OL_ERRC_SUCCESS) != OL_ERRC_##Name)         \
      FAIL("%s gave %d (%s), not %s\n", #Call,                                 \
           Outcome ? (int)Outcome->Code : 0,                                   \
           Outcome ? Outcome->Details : "success", #Name);                     \
  } while (0)

#define OK(Call) GIVES(SUCCESS, Call)

/* The value of a query, whose size must be that of `Type`. */
#define INFO(Type, Object, ...)                                                \
  ({                                                                           \
    Type Value;                                                                \
    size_t ValueSize;                                                          \
    OK(olGet##Object##InfoSize(__VA_ARGS__, &ValueSize));                      \
    CHECK(ValueSize == sizeof Value);                                          \
    OK(olGet##Object##Info(__VA_ARGS__, sizeof Value, &Value));                \
    Value;                                                                     \
  })

static struct {
  const char *Name;
  void (*Run)(void);
} Cases[32];
static int NumCases;

#define CASE(Case)                                                             \
  static void Case(void);                                                      \
  __attribute__((constructor)) static void add_##Case(void) {                  \
    Cases[NumCases].Name = #Case;                                              \
    Cases[NumCases++].Run = Case;                                              \
  }                                                                            \
  static void Case(void)

int main(int Count, char **Words) {
  for (int I = 0; I < NumCases; ++I) {
    if (Count < 2) {
      puts(Cases[I].Name);
    } else if (strcmp(Cases[I].Name, Words[1]) == 0) {
      Cases[I].Run();
      return 0;
    }
  }
  return Count < 2 ? 0 : 2;
}
