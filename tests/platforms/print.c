// Prints a replay's transcript to a FILE.
#include <inttypes.h>
#include <stdio.h>

#include "replay.h"

void replay_begin(void* output, const char* kind) { fprintf(output, "\n%s", kind); }
void replay_text(void* output, const char* text) { fprintf(output, "\t%s", text); }
void replay_integer(void* output, uint64_t integer) { fprintf(output, "\t%" PRIu64, integer); }

// A number is printed as its bits, since C libraries differ in how they write decimals.
void replay_number(void* output, double number) {
  const union {
    double number;
    uint64_t bits;
  } same = {number};
  replay_integer(output, same.bits);
}
