/* OpenSimulator's Regions.ini. */
#pragma once

#include "base/buffer.h"
#include "grid/regions.h"

enum { REGIONS_INI_MAX_REGIONS = 16384, REGIONS_INI_MAX_BYTES = 16 << 20 };

struct listed_region {
    struct region_record record; /* its id is null if none is given; its estate is not set */
    uint32_t agent_limit;        /* 0 if none is given */
    size_t line;
};

/* All zeros is an empty one. */
struct regions_ini {
    struct listed_region *regions;
    size_t count;
    char unused_keys[ERROR_TEXT_SIZE]; /* each once, with commas between, as far as they fit */
};

/* An error names its line. The caller frees `ini->regions` whatever the result. */
bool regions_ini_read(const char *path, struct regions_ini *ini, struct error *error);

/* Takes "X,Y". */
bool regions_parse_place(const char *text, struct region_record *record);
