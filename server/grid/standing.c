#include "grid/standing.h"

#include <stdlib.h>

#include "base/text.h"
#include "grid/friends.h"

static bool adopt_groups(struct standing *standing, const struct affiliations *affiliations)
{
    if (affiliations->count == 0)
        return true;
    standing->groups = malloc(affiliations->count * sizeof *standing->groups);
    if (!standing->groups)
        return false;
    for (size_t i = 0; i < affiliations->count; i++) {
        const struct affiliation *group = &affiliations->groups[i];
        const uint64_t waived = group->accepts_notices ? 0 : POWER_RECEIVE_NOTICES;
        standing->groups[standing->group_count++] =
            (struct membership){group->group_id, group->powers & ~waived};
        if (!group->is_active)
            continue;
        standing->active_group_id = group->group_id;
        if (!text_replace(&standing->title, group->title, strlen(group->title)))
            return false;
    }
    return true;
}

bool standing_load(struct db *db, lludp_uuid account_id, struct standing *standing,
                   struct affiliations *affiliations, struct error *error)
{
    *standing = (struct standing){0};
    return groups_list_of(db, account_id, affiliations, error) &&
           friends_list_trusting(db, account_id, &standing->trusting_friends,
                                 &standing->trusting_friend_count, error) &&
           (adopt_groups(standing, affiliations) || error_no_memory(error));
}

void standing_free(struct standing *standing)
{
    free(standing->groups);
    free(standing->title);
    free(standing->trusting_friends);
    *standing = (struct standing){0};
}

void standing_lend(const struct standing *standing, struct actor *actor)
{
    actor->groups = standing->groups;
    actor->group_count = standing->group_count;
    actor->active_group_id = standing->active_group_id;
    actor->trusting_friends = standing->trusting_friends;
    actor->trusting_friend_count = standing->trusting_friend_count;
}

bool standing_post(struct db *db, lludp_uuid account_id, struct error *error)
{
    lludp_llsd *body = lludp_llsd_map();
    const bool is_posted =
        post_to_recipient(db, &(struct notice){NOTICE_STANDING, account_id, body}, NULL, error);
    lludp_llsd_free(body);
    return is_posted;
}

bool standing_post_to_group(struct db *db, lludp_uuid group_id, struct error *error)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "group_id", lludp_llsd_uuid(group_id));
    const bool is_posted = groups_post(
        db, group_id, &(struct notice){.kind = NOTICE_GROUP_STANDING, .body = body}, error);
    lludp_llsd_free(body);
    return is_posted;
}
