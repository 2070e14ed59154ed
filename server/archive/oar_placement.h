/* Which of the world's regions each region of an archive goes to.
 *
 * Several keep their places relative to one another. The first goes to the anchor; but if the
 * anchor was not chosen and this world knows one of them by its id, that one goes back where it is.
 * Where no region has its corner at such a place, one is added. */
#pragma once

#include "archive/oar.h"

struct oar_target {
    struct region_record region;
    struct region_hold hold;
    bool is_new;
};

struct oar_placement {
    const struct oar_survey *surveys;
    size_t count;
    struct region_record anchor;
    bool is_anchor_chosen;
    bool merges;        /* so the regions that exist keep their sizes */
    const char *holder; /* NULL for a dry run, which adds and holds nothing */

    struct oar_target *targets; /* the result: one for each survey */
};

/* Adds nothing unless all of them fit, and all that exist can be held. */
bool oar_place(struct grid *grid, struct oar_placement *placement, struct error *error);

/* Releases the holds, also after a failure. */
void oar_placement_free(struct oar_placement *placement);
