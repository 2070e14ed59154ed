#include "login/destination.h"

#include <stdlib.h>

static const char MOVED[] = "safe";

static struct destination middle_of(const struct directory_entry *region, const char *label)
{
    const float middle_m = (float)region->record.size_m / 2;
    return (struct destination){
        *region, REGION_START_DEFAULT, {middle_m, middle_m, 0}, {1, 0, 0}, label};
}

/* After a look-up that found nothing. If no region runs, the destination is all zeros. */
static bool fall_back(struct db *db, const char *label, struct destination *destination,
                      struct error *error)
{
    struct directory_entry region;
    *destination = (struct destination){0};
    if (error->kind == ERROR_NOT_FOUND && directory_find_fallback(db, &region, error))
        *destination = middle_of(&region, label);
    return destination->label || error->kind == ERROR_NOT_FOUND;
}

static bool find_saved_place(struct db *db, const struct account_place *place, const char *label,
                             struct destination *destination, struct error *error)
{
    *destination = (struct destination){.start = REGION_START_AT,
                                        .position = place->position,
                                        .look_at = place->look_at,
                                        .label = label};
    /* Someone who has no such place yet has not been moved from anywhere. */
    return directory_find(db, place->region_id, &destination->region, error) ||
           fall_back(db, lludp_uuid_is_null(place->region_id) ? label : MOVED, destination, error);
}

static bool find_named_place(struct db *db, const struct login_form *form,
                             struct destination *destination, struct error *error)
{
    *destination = (struct destination){.start = form->has_position ? REGION_START_NAMED
                                                                    : REGION_START_DEFAULT,
                                        .position = form->position,
                                        .look_at = {1, 0, 0},
                                        .label = "url"};
    return directory_find_named(db, form->region_name, &destination->region, error) ||
           fall_back(db, MOVED, destination, error);
}

bool itinerary_plan(struct db *db, const struct login_form *form, const struct account *account,
                    struct itinerary *itinerary, struct error *error)
{
    *itinerary = (struct itinerary){0};
    if (!find_saved_place(db, &account->home, "home", &itinerary->home, error))
        return false;
    switch (form->start) {
    case LOGIN_START_HOME:
        itinerary->wanted = itinerary->home;
        return true;
    case LOGIN_START_NAMED:
        return find_named_place(db, form, &itinerary->wanted, error);
    default:
        return find_saved_place(db, &account->last_place, "last", &itinerary->wanted, error);
    }
}

static bool try_place(struct itinerary *itinerary, struct destination place, const char *label)
{
    const struct directory_entry *region = &place.region;
    if (!region->is_running || itinerary->tried_count == ITINERARY_MAX_TRIES)
        return false;
    for (size_t i = 0; i < itinerary->tried_count; i++) {
        const lludp_uuid silent_id = itinerary->tried[i].silent_server_id;
        if (lludp_uuid_equal(itinerary->tried[i].region_id, region->record.id) ||
            (!lludp_uuid_is_null(silent_id) && lludp_uuid_equal(silent_id, region->server_id)))
            return false;
    }
    itinerary->tried[itinerary->tried_count++].region_id = region->record.id;
    itinerary->trial = place;
    itinerary->trial.label = label;
    return true;
}

bool itinerary_advance(struct db *db, struct itinerary *itinerary, struct error *error)
{
    if (try_place(itinerary, itinerary->wanted, itinerary->wanted.label) ||
        try_place(itinerary, itinerary->home, MOVED))
        return true;
    struct directory_entries regions = {0};
    const bool is_listed = directory_list(db, &regions, error);
    bool is_found = false;
    for (size_t i = 0; is_listed && !is_found && i < regions.count; i++)
        is_found = try_place(itinerary, middle_of(&regions.at[i], MOVED), MOVED);
    free(regions.at);
    return is_found || (is_listed && error_set_kind(error, ERROR_NOT_FOUND, "no region is left"));
}

void itinerary_note_silence(struct itinerary *itinerary)
{
    itinerary->tried[itinerary->tried_count - 1].silent_server_id =
        itinerary->trial.region.server_id;
}
