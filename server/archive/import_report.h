/* What an import loaded, and what it skipped or changed and why. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"

/* Of each kind of remark, this many are listed by name. All are counted. */
enum { IMPORT_MAX_LISTED = 100, IMPORT_MAX_LISTED_BRIEFLY = 5 };

enum import_remark {
    SKIPPED_OUTSIDE,
    SKIPPED_OBJECT,
    SKIPPED_ITEM,
    SKIPPED_ASSET,
    SKIPPED_PARCEL,
    SKIPPED_ENTRY,
    SKIPPED_BY_MERGE,
    /* Those from here on are about what was loaded. */
    CHANGED_VALUES,
    TEMPORARY_OBJECT,
    MISSING_ASSET,
    IMPORT_REMARK_COUNT,
};

struct import_report {
    uint32_t size_m; /* of the region, afterwards */
    size_t objects, prims, assets, parcels;
    bool has_terrain, has_settings;
    size_t prims_outside;
    size_t renamed_prims;       /* given a new id, theirs being in use */
    size_t unknown_owner_count; /* objects and parcels */
    bool estate_has_owner;
    uint32_t uncovered_m2; /* land that was in no parcel */
    bool was_merged;
    struct {
        size_t count;
        struct buffer lines;
    } remarks[IMPORT_REMARK_COUNT];
};

/* Counts one, and lists it if there is room. The line may hold any bytes. */
void import_report_remark(struct import_report *report, enum import_remark remark,
                          const char *format, ...) PRINTF_LIKE(3);

void import_report_print(const struct import_report *report, FILE *out);
/* Only what was skipped or changed. */
void import_report_print_remarks(const struct import_report *report, FILE *out);
void import_report_free(struct import_report *report);
