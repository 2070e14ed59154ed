/* Groups, and what one person is in them. A member's powers are those of all their roles together.
 * Every member has the role Everyone, whose id is null; the owners' role has every power. */
#pragma once

#include "base/group_powers.h"
#include "grid/post.h"

enum {
    GROUPS_PER_PERSON = 60,
    GROUP_MAX_MEMBERS = 20000,

    /* In characters, as viewers have them. */
    GROUP_NAME_MIN_LENGTH = 4,
    GROUP_NAME_LENGTH = 35,
    GROUP_TITLE_LENGTH = 20,

    GROUP_NAME_SIZE = 4 * GROUP_NAME_LENGTH + 1,
    GROUP_TITLE_SIZE = 4 * GROUP_TITLE_LENGTH + 1,
    GROUP_CHARTER_SIZE = 768, /* a profile must fit one datagram */
};

/* What officers may change. */
struct group_terms {
    char charter[GROUP_CHARTER_SIZE];
    lludp_uuid insignia_id;
    int32_t enrolment_fee;
    bool is_open;   /* to anyone, without an invitation */
    bool is_listed; /* in search */
    bool is_published;
    bool is_mature;
};

struct group {
    lludp_uuid id, founder_id, owner_role_id;
    char name[GROUP_NAME_SIZE];
    int32_t member_count;
    struct group_terms terms;
};

/* ERROR_NOT_FOUND if there is none. */
bool groups_find(struct db *db, lludp_uuid group_id, struct group *group, struct error *error);

/* All zeros for someone who is not in the group. */
struct group_member {
    bool is_member, is_owner;
    unsigned role_count;
    uint64_t powers;
    lludp_uuid title_role_id;
    char title[GROUP_TITLE_SIZE];
};

bool groups_find_member(struct db *db, lludp_uuid group_id, lludp_uuid account_id,
                        struct group_member *member, struct error *error);

/* The same, but refuses anyone who is not a member with all of these powers. `member` may be NULL.
 */
bool groups_require(struct db *db, lludp_uuid group_id, lludp_uuid account_id, uint64_t powers,
                    struct group_member *member, struct error *error);

/* One of a person's groups. */
struct affiliation {
    lludp_uuid group_id, insignia_id;
    uint64_t powers;
    char name[GROUP_NAME_SIZE];
    char title[GROUP_TITLE_SIZE];
    bool is_active, accepts_notices;
    bool is_in_profile; /* the person's choice */
    bool is_listed;     /* the group's */
};

struct affiliations {
    size_t count;
    struct affiliation groups[GROUPS_PER_PERSON];
};

/* In the order of their names. */
bool groups_list_of(struct db *db, lludp_uuid account_id, struct affiliations *affiliations,
                    struct error *error);

/* Once to each region that has a member in it. There, the actors of its agents say who they are. */
bool groups_post(struct db *db, lludp_uuid group_id, const struct notice *notice,
                 struct error *error);
