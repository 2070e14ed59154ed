/* The first reading of an IAR, which checks it and keeps all but its assets. */
#pragma once

#include "archive/iar_item.h"
#include "archive/import_report.h"

struct iar_row {
    char *folder; /* its path below "inventory/"; NULL if it is that of the row before */
    bool has_item;
    struct iar_item item;
};

struct iar_survey {
    struct iar_row *rows;
    size_t count;
};

/* Refuses anything but a whole IAR. `survey` starts as zeros, and is freed whatever the result. */
bool iar_survey(const char *path, struct iar_survey *survey, struct import_report *report,
                struct error *error);
void iar_survey_free(struct iar_survey *survey);
