/* What people say about themselves, and their private notes on others. Changes run inside the
 * caller's transaction. */
#pragma once

#include "grid/accounts.h"

enum {
    /* With their NULs. The first is all that the protocol carries; the second leaves room in a
     * datagram for the rest of its message. */
    PROFILE_SHORT_TEXT_SIZE = 255,
    PROFILE_LONG_TEXT_SIZE = 1024,
    NOTES_PER_PERSON = 5000,
};

struct profile_properties {
    bool is_listed; /* in search */
    bool is_mature;
    lludp_uuid image_id, first_life_image_id;
    char about[PROFILE_LONG_TEXT_SIZE];
    char first_life_about[PROFILE_SHORT_TEXT_SIZE], url[PROFILE_SHORT_TEXT_SIZE];
};

struct profile_interests {
    uint32_t wants_mask, skills_mask;
    char wants[PROFILE_SHORT_TEXT_SIZE], skills[PROFILE_SHORT_TEXT_SIZE];
    char languages[PROFILE_SHORT_TEXT_SIZE];
};

/* As one person sees it. All zeros if the id is no account's, such as an imported creator's. */
struct profile {
    bool has_account;
    bool is_seen_online;
    int64_t created_unix_s;
    struct profile_properties properties;
    struct profile_interests interests;
};

bool profiles_read(struct db *db, lludp_uuid reader_id, lludp_uuid subject_id,
                   struct profile *profile, struct error *error);

struct affiliations;

/* Others see the groups that the subject shows, if those are listed, and no powers. */
bool profiles_read_groups(struct db *db, lludp_uuid reader_id, lludp_uuid subject_id,
                          struct affiliations *groups, struct error *error);

bool profiles_set_properties(struct db *db, lludp_uuid account_id,
                             const struct profile_properties *properties, struct error *error);
bool profiles_set_interests(struct db *db, lludp_uuid account_id,
                            const struct profile_interests *interests, struct error *error);

/* For its owner's eyes only. */
struct user_info {
    bool hides_online; /* from those who are not friends */
    char email[ACCOUNT_EMAIL_SIZE];
};

bool profiles_read_user_info(struct db *db, lludp_uuid account_id, struct user_info *info,
                             struct error *error);
bool profiles_hide_online(struct db *db, lludp_uuid account_id, bool hides, struct error *error);

struct profile_note {
    lludp_uuid author_id, subject_id;
    char text[PROFILE_LONG_TEXT_SIZE];
};

/* Takes the two ids, and fills the text. */
bool profiles_read_note(struct db *db, struct profile_note *note, struct error *error);
/* An empty one is deleted. */
bool profiles_set_note(struct db *db, const struct profile_note *note, struct error *error);
