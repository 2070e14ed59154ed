/* Where a login leads, given what it asked for and what the account remembers: the place that was
 * asked for, then home, then the oldest regions that are running. */
#pragma once

#include "grid/directory.h"
#include "login/form.h"
#include "region/admission.h"

enum { ITINERARY_MAX_TRIES = 8 };

struct destination {
    struct directory_entry region;
    enum region_start start;
    lludp_vec3 position, look_at;
    /* The reply's `start_location`. "safe" makes the viewer say that its user was moved. */
    const char *label;
};

struct itinerary {
    struct destination wanted;
    struct destination home;  /* or the middle of the oldest running region */
    struct destination trial; /* what itinerary_advance() chose */
    struct {
        lludp_uuid region_id;
        lludp_uuid silent_server_id; /* its server, if it did not answer */
    } tried[ITINERARY_MAX_TRIES];
    size_t tried_count;
};

bool itinerary_plan(struct db *db, const struct login_form *form, const struct account *account,
                    struct itinerary *itinerary, struct error *error);

/* Fails with ERROR_NOT_FOUND when nothing is left to try. */
bool itinerary_advance(struct db *db, struct itinerary *itinerary, struct error *error);

/* The latest trial was not answered, so no other region of its server is tried. */
void itinerary_note_silence(struct itinerary *itinerary);
