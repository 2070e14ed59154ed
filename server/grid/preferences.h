/* What a viewer asks the server to remember about its user. */
#pragma once

#include "db/db.h"

enum { PREFERENCES_MAX_HOVER_M = 3, PREFERENCES_LANGUAGE_SIZE = 16 };

/* The highest rating that someone chooses to see. The numbers are stored. */
enum rating_choice { RATING_GENERAL = 0, RATING_MODERATE = 1, RATING_ADULT = 2 };

struct preferences {
    float hover_height_m; /* added to the avatar's height above the ground */
    uint32_t group_mask, everyone_mask, next_owner_mask; /* for new objects */
    enum rating_choice rating;
    char language[PREFERENCES_LANGUAGE_SIZE]; /* a tag such as "en-us", or empty */
    bool language_is_public;
};

/* Gives the defaults for an account that has set none. */
bool preferences_load(struct db *db, lludp_uuid account_id, struct preferences *preferences,
                      struct error *error);

bool preferences_equal(const struct preferences *a, const struct preferences *b);

/* A value out of range is ERROR_REFUSED. */
bool preferences_save(struct db *db, lludp_uuid account_id, const struct preferences *preferences,
                      struct error *error);

/* Within the transaction that saves them: tells the region through which they were chosen, which
 * the avatar may not have entered yet or may have left, and the one in which it is. */
bool preferences_post(struct db *db, lludp_uuid account_id, lludp_uuid region_id,
                      const struct preferences *preferences, struct error *error);

/* The protocol's names: "PG", "M" and "A". */
const char *rating_choice_name(enum rating_choice rating);
bool rating_choice_parse(const char *name, enum rating_choice *rating);
