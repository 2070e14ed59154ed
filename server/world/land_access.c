/* A change is made in new lists, which take the place of the old once they are whole. */
#include "world/land_access.h"

#include <stdlib.h>

#include "base/clock.h"

static bool append(struct parcel *parcel, struct parcel_access entry, struct error *error)
{
    struct parcel_access *added = parcel_add_access(parcel, error);
    if (added)
        *added = entry;
    return added != NULL;
}

static bool is_among(lludp_uuid agent_id, const struct parcel_access *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (lludp_uuid_equal(entries[i].agent_id, agent_id))
            return true;
    }
    return false;
}

static size_t count_listed(const struct parcel *parcel, uint32_t list)
{
    size_t count = 0;
    for (size_t i = 0; i < parcel->access_count; i++)
        count += (parcel->access[i].flags & list) != 0;
    return count;
}

bool land_access_list(struct parcel *parcel, uint32_t list, enum listing_mode mode,
                      const struct parcel_access *entries, size_t count, struct error *error)
{
    const int64_t now_unix_s = clock_unix_s();
    struct parcel draft = {0};
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < parcel->access_count; i++) {
        struct parcel_access entry = parcel->access[i];
        if (mode == LISTING_REPLACE || is_among(entry.agent_id, entries, count))
            entry.flags &= ~list;
        if (entry.flags && !parcel_access_has_expired(&entry, now_unix_s))
            is_whole = append(&draft, entry, error);
    }
    for (size_t i = 0; is_whole && i < count; i++) {
        const struct parcel_access entry = {entries[i].agent_id, entries[i].expires_unix_s, list};
        if (!lludp_uuid_is_null(entry.agent_id) && !parcel_access_has_expired(&entry, now_unix_s) &&
            !is_among(entry.agent_id, entries, i))
            is_whole = append(&draft, entry, error);
    }
    if (is_whole && count_listed(&draft, list) > PARCEL_MAX_LISTED)
        is_whole = error_set_kind(error, ERROR_REFUSED, "a list holds at most %d people",
                                  PARCEL_MAX_LISTED);
    if (!is_whole) {
        land_access_clear(&draft);
        return false;
    }
    land_access_clear(parcel);
    parcel->access = draft.access;
    parcel->access_count = draft.access_count;
    if (list == PARCEL_ACCESS_BANNED)
        parcel->flags |= PARCEL_USE_BAN_LIST; /* for OpenSimulator, after an export */
    return true;
}

bool land_access_copy(struct parcel *parcel, const struct parcel *from, struct error *error)
{
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < from->access_count; i++)
        is_whole = append(parcel, from->access[i], error);
    return is_whole;
}

void land_access_clear(struct parcel *parcel)
{
    free(parcel->access);
    parcel->access = NULL;
    parcel->access_count = 0;
}
