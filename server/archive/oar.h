/* Importing a region archive (OAR). The file is read twice: once to learn that it is whole and what
 * it holds, and once to load it. Errors speak of the file as "it". */
#pragma once

#include "archive/import_report.h"
#include "grid/regions.h"

/* Called for each entry, with how much of the file has been read, from 0 to 1. */
struct oar_progress {
    void (*advance)(double fraction, void *context); /* may be NULL */
    void *context;
};

struct oar_survey {
    uint32_t size_m;
};

/* Refuses anything but a whole archive of one region. It changes nothing. */
bool oar_survey(const char *path, struct oar_progress progress, struct oar_survey *survey,
                struct error *error);

struct oar_import {
    const char *path;
    const struct oar_survey *survey;
    const struct region_record *region;
    const struct region_hold *hold;
    bool merges; /* adds the objects and assets, and leaves land and settings as they are */
    struct oar_progress progress;
};

/* Fills `report`, which starts as zeros and which the caller frees whatever the result. After a
 * failure the region is as it was, though some assets may have been stored. */
bool oar_import(struct db *db, const struct oar_import *import, struct import_report *report,
                struct error *error);
