/* Region archives (OAR). An import reads the file twice: once to learn that it is whole and what it
 * holds, and once to load it. Errors speak of the file as "it". */
#pragma once

#include "archive/import_report.h"
#include "grid/regions.h"

/* Called for each entry, with how much of the work is done, from 0 to 1. */
struct oar_progress {
    void (*advance)(double fraction, void *context); /* may be NULL */
    void *context;
};

enum { OAR_MAX_REGIONS = 1024, OAR_MAX_CONTROL_BYTES = 1 << 20, OAR_FOLDER_SIZE = 272 };

/* One region of an archive. */
struct oar_survey {
    uint32_t size_m;
    /* The rest is set only where there are several. */
    char folder[OAR_FOLDER_SIZE]; /* "regions/2_1_East/" */
    lludp_uuid id;
    uint32_t east, north; /* in cells, from the archive's own corner */
    size_t entry_count;   /* of the archive, up to the last in that folder */
};

/* Refuses anything but a whole archive of one region. It changes nothing. */
bool oar_survey(const char *path, struct oar_progress progress, struct oar_survey *survey,
                struct error *error);

/* The same for any number of regions, from south to north and then from west to east. The caller
 * frees `*surveys`. */
bool oar_survey_all(const char *path, struct oar_progress progress, struct oar_survey **surveys,
                    size_t *count, struct error *error);

enum { OAR_MAX_OFFSET_M = 50000 };

struct oar_import {
    const char *path;
    const struct oar_survey *survey;
    const struct region_record *region;
    const struct region_hold *hold; /* NULL for a dry run, which only reports */
    bool merges;       /* adds the objects and assets, and leaves land and settings as they are */
    bool skips_assets; /* since they came with another region of the archive */
    /* Moves all that is loaded: terrain by the nearest metre, parcels by the nearest cell. With an
     * offset the region never shrinks. Each part is within OAR_MAX_OFFSET_M of zero. */
    lludp_vec3 offset_m;
    lludp_uuid owner_id; /* unless null, the account that gets every object and parcel */
    struct oar_progress progress;
};

/* Fills `report`, which starts as zeros and which the caller frees whatever the result. After a
 * failure the region is as it was, though some assets may have been stored. */
bool oar_import(struct db *db, const struct oar_import *import, struct import_report *report,
                struct error *error);

struct oar_counts {
    size_t regions, objects, prims, assets, parcels;
    size_t missing_assets; /* that objects use and this world lacks */
};

/* Saves the region as it is at one moment, with every asset that it refers to. It needs no hold.
 * The file appears only once it is whole and on disk. */
bool oar_export(struct db *db, const char *region_name, const char *path,
                struct oar_progress progress, struct oar_counts *counts, struct error *error);

/* Saves every region in one archive, likewise. */
bool oar_export_all(struct db *db, const char *path, struct oar_progress progress,
                    struct oar_counts *counts, struct error *error);
