/* A parcel's lists of who is allowed and who is banned. Nobody's rights are checked here. */
#pragma once

#include "world/land.h"

enum { PARCEL_MAX_LISTED = 1000 }; /* on each list; viewers stop at 300 */

static inline bool parcel_access_has_expired(const struct parcel_access *entry, int64_t now_unix_s)
{
    return entry->expires_unix_s != 0 && entry->expires_unix_s <= now_unix_s;
}

enum listing_mode { LISTING_ADD, LISTING_REPLACE };

/* Puts people on one list, PARCEL_ACCESS_ALLOWED or PARCEL_ACCESS_BANNED, until the times of their
 * entries; the entries' flags are not read. Null ids and entries that have expired are dropped. A
 * failure changes nothing. */
bool land_access_list(struct parcel *parcel, uint32_t list, enum listing_mode mode,
                      const struct parcel_access *entries, size_t count, struct error *error);

/* Gives a parcel with no lists those of another. */
bool land_access_copy(struct parcel *parcel, const struct parcel *from, struct error *error);
void land_access_clear(struct parcel *parcel);
