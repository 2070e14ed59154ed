/* What every test needs: cmocka, seeded randomness and the optional reference files. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* cmocka's assertions do not return when they fail, but are not declared so. */
#ifdef __clang_analyzer__
#include <stdlib.h>
#undef assert_true
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#endif

/* The same seed gives the same numbers on every machine. */
struct dice {
    uint64_t state;
};

uint64_t dice_roll(struct dice *dice);
/* From 0 to bound - 1. */
uint32_t dice_below(struct dice *dice, uint32_t bound);
float dice_between(struct dice *dice, float low, float high);
bool dice_chance(struct dice *dice, double probability);
void dice_fill(struct dice *dice, void *bytes, size_t size);

/* How many seeds a property test tries: `quick`, or $SKERRY_SEEDS for a long run. */
unsigned seed_count(unsigned quick);

/* The path of a reference file, such as "samples/blank.oar", valid until the next call. Skips the
 * running test, saying why, when the file is absent. */
const char *shared_file_or_skip(const char *name);
