#include "support/testing.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* SplitMix64. */
uint64_t dice_roll(struct dice *dice)
{
    uint64_t mixed = dice->state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31);
}

uint32_t dice_below(struct dice *dice, uint32_t bound)
{
    return (uint32_t)(((dice_roll(dice) >> 32) * bound) >> 32);
}

static double fraction(struct dice *dice)
{
    return (double)(dice_roll(dice) >> 11) * 0x1p-53;
}

float dice_between(struct dice *dice, float low, float high)
{
    return low + (high - low) * (float)fraction(dice);
}

bool dice_chance(struct dice *dice, double probability)
{
    return fraction(dice) < probability;
}

void dice_fill(struct dice *dice, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)dice_roll(dice);
}

unsigned seed_count(unsigned quick)
{
    const char *wanted = getenv("SKERRY_SEEDS");
    return wanted ? (unsigned)strtoul(wanted, NULL, 10) : quick;
}

const char *shared_file_or_skip(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", SKERRY_SHARED, name);
    if (access(path, R_OK) != 0) {
        print_message("skipped: the reference file %s is absent\n", name);
        skip();
    }
    return path;
}
