/* What picks and classifieds have in common: someone's words and picture about a place. Viewers
 * choose the ids. */
#pragma once

#include "grid/preferences.h"
#include "grid/profiles.h"
#include "grid/regions.h"

/* Of each kind. A viewer must get the whole list in one datagram. */
enum { POSTINGS_PER_PERSON = 20 };

struct posting {
    lludp_uuid id, owner_id, snapshot_id;
    char name[PROFILE_SHORT_TEXT_SIZE], description[PROFILE_LONG_TEXT_SIZE];
    lludp_uuid region_id, parcel_id;
    lludp_vec3 position; /* in the region's frame */
};

/* The place as it is now. What no longer exists is empty. */
struct posting_site {
    char region_name[REGIONS_NAME_SIZE], parcel_name[PROFILE_SHORT_TEXT_SIZE];
    uint32_t estate_id;
    lludp_vec3d global_position;
};

struct posting_list {
    size_t count;
    struct {
        lludp_uuid id;
        char name[PROFILE_SHORT_TEXT_SIZE];
    } entries[POSTINGS_PER_PERSON];
};

bool postings_find_site(struct db *db, const struct posting *posting, struct posting_site *site,
                        struct error *error);

/* The rest is for the files of grid/ that hold the SQL of each kind. */

#define POSTING_COLUMNS                                                                            \
    "id, owner_id, snapshot_id, name, description, region_id, parcel_id, x, y, z"
enum { POSTING_COLUMN_COUNT = 10 };

/* $1 to $10, in that order. */
#define POSTING_ARGUMENTS(posting)                                                                 \
    db_uuid((posting)->id), db_uuid((posting)->owner_id), db_uuid((posting)->snapshot_id),         \
        db_text((posting)->name), db_text((posting)->description), db_uuid((posting)->region_id),  \
        db_uuid((posting)->parcel_id), db_real((posting)->position.x),                             \
        db_real((posting)->position.y), db_real((posting)->position.z)
#define POSTING_ASSIGNMENTS                                                                        \
    "snapshot_id = $3, name = $4, description = $5, region_id = $6, parcel_id = $7, x = $8,"       \
    " y = $9, z = $10"

void postings_read_row(struct db_rows *rows, struct posting *posting);
/* Reads the first row, and finishes them. ERROR_NOT_FOUND if there is none. */
bool postings_read_one(struct db_rows *rows, struct posting *posting, struct error *error);
/* Takes rows of an id and a name, and finishes them. */
bool postings_read_list(struct db_rows *rows, struct posting_list *list, struct error *error);
/* `count_sql` counts the rows of the owner $1 other than $2. */
bool postings_check(struct db *db, const struct posting *posting, const char *count_sql,
                    struct error *error);
/* After a write that is conditional on the owner: ERROR_NOT_FOUND unless it changed a row. */
bool postings_check_written(const struct db *db, struct error *error);
bool postings_not_found(struct error *error);
