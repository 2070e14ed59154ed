#include "cli/findings.h"

#include <stdio.h>

#include "base/text.h"

enum { MAX_LINES_PER_KIND = 50 };

static const char *const LABELS[FINDING_KIND_COUNT] = {
    [FINDING_DAMAGE] = "Damage",
    [FINDING_MISSING_ASSET] = "Missing asset",
};

void findings_print(const struct soundness *soundness, enum finding kind, const char *text)
{
    char line[ERROR_TEXT_SIZE];
    text_escape(line, sizeof line, text);
    if (soundness->finding_counts[kind] <= MAX_LINES_PER_KIND)
        printf("%s: %s\n", LABELS[kind], line);
}

void findings_print_damage(const struct soundness *soundness, enum finding kind, const char *text)
{
    if (kind == FINDING_DAMAGE)
        findings_print(soundness, kind, text);
}

void findings_print_totals(const struct soundness *soundness)
{
    printf("Regions: %zu, objects: %zu, prims: %zu, inventory items: %zu, assets: %zu.\n"
           "Faults: %zu, missing assets: %zu.\n",
           soundness->region_count, soundness->object_count, soundness->prim_count,
           soundness->item_count, soundness->asset_count, soundness->finding_counts[FINDING_DAMAGE],
           soundness->finding_counts[FINDING_MISSING_ASSET]);
}
