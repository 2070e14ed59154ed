/* What anyone may ask about a group: its name, profile and roles, and their own titles in it. */
#include <stdlib.h>

#include "base/text.h"
#include "grid/group_roles.h"
#include "grid/statements.h"
#include "viewer/requests.h"
#include "viewer/subjects.h"

enum { MAX_NAMES = UINT8_MAX }; /* in one request: all that its count can say */

struct profile_lookup {
    struct lookup lookup;
    lludp_uuid reader_id, request_id;
    bool is_found;
    struct group group;
    struct group_member reader;
    int64_t balance; /* shown to members only */
    struct group_roles roles;
    int64_t holder_counts[GROUP_MAX_ROLES];
    bool is_held[GROUP_MAX_ROLES]; /* by the reader */
};

static bool read_profile(struct db *db, void *context, struct error *error)
{
    struct profile_lookup *profile = context;
    const lludp_uuid group_id = profile->group.id;
    profile->is_found = groups_find(db, group_id, &profile->group, error);
    if (!profile->is_found)
        return error->kind == ERROR_NOT_FOUND;
    return groups_find_member(db, group_id, profile->reader_id, &profile->reader, error) &&
           (!profile->reader.is_member ||
            statements_balance(db, group_id, &profile->balance, error)) &&
           group_roles_load(db, group_id, &profile->roles, error);
}

/* Viewers ask by themselves about groups that objects from other grids name, so an unknown one is
 * met with silence. */
static void send_profile(lludp_client *client, const struct lookup *lookup)
{
    const struct profile_lookup *profile = (const struct profile_lookup *)lookup;
    const struct group *group = &profile->group;
    if (!profile->is_found)
        return;
    const lludp_group_profile_reply reply = {
        .agent_id = profile->reader_id,
        .group_id = group->id,
        .name = group->name,
        .charter = group->terms.charter,
        .show_in_list = group->terms.is_listed,
        .member_title = profile->reader.title,
        .powers_mask = profile->reader.powers,
        .insignia_id = group->terms.insignia_id,
        .founder_id = group->founder_id,
        .membership_fee = group->terms.enrolment_fee,
        .open_enrollment = group->terms.is_open,
        .money = (int32_t)profile->balance,
        .group_membership_count = group->member_count,
        .group_roles_count = (int32_t)profile->roles.count - 1, /* viewers add Everyone */
        .allow_publish = group->terms.is_published,
        .mature_publish = group->terms.is_mature,
        .owner_role = group->owner_role_id,
    };
    lludp_send_group_profile_reply(client, &reply);
}

static bool read_roles(struct db *db, void *context, struct error *error)
{
    struct profile_lookup *profile = context;
    bool is_read = group_roles_load(db, profile->group.id, &profile->roles, error);
    for (size_t i = 0; is_read && i < profile->roles.count; i++)
        is_read = group_roles_count_holders(db, profile->group.id, profile->roles.roles[i].id,
                                            &profile->holder_counts[i], error);
    return is_read;
}

static void send_roles(lludp_client *client, const struct lookup *lookup)
{
    const struct profile_lookup *profile = (const struct profile_lookup *)lookup;
    lludp_group_role_data_reply_role_data blocks[GROUP_MAX_ROLES];
    const size_t count = profile->roles.count;
    for (size_t i = 0; i < count; i++) {
        const struct group_role *role = &profile->roles.roles[i];
        blocks[i] = (lludp_group_role_data_reply_role_data){
            role->id,          role->name,   role->title,
            role->description, role->powers, (uint32_t)profile->holder_counts[i]};
    }
    const lludp_group_role_data_reply reply = {
        profile->reader_id, profile->group.id, profile->request_id, (int32_t)count, blocks, count};
    lludp_send_group_role_data_reply(client, &reply);
}

static bool read_titles(struct db *db, void *context, struct error *error)
{
    struct profile_lookup *profile = context;
    bool is_read = read_profile(db, profile, error);
    for (size_t i = 0; is_read && i < profile->roles.count; i++)
        is_read = group_roles_is_held(db, profile->group.id, profile->reader_id,
                                      profile->roles.roles[i].id, &profile->is_held[i], error);
    return is_read;
}

static void send_titles(lludp_client *client, const struct lookup *lookup)
{
    const struct profile_lookup *profile = (const struct profile_lookup *)lookup;
    lludp_group_titles_reply_group_data blocks[GROUP_MAX_ROLES];
    lludp_group_titles_reply reply = {profile->reader_id, profile->group.id, profile->request_id,
                                      blocks, 0};
    for (size_t i = 0; i < profile->roles.count; i++) {
        const struct group_role *role = &profile->roles.roles[i];
        if (profile->is_held[i])
            blocks[reply.group_data_count++] = (lludp_group_titles_reply_group_data){
                role->title, role->id, lludp_uuid_equal(role->id, profile->reader.title_role_id)};
    }
    lludp_send_group_titles_reply(client, &reply);
}

static void look_up(lludp_client *client, struct lookup lookup, lludp_uuid group_id,
                    lludp_uuid request_id)
{
    const struct profile_lookup profile = {lookup, agent_of(client)->actor.id, request_id,
                                           .group.id = group_id};
    requests_look_up(client, &profile.lookup, sizeof profile);
}

static void on_profile_request(lludp_client *client, const lludp_group_profile_request *request,
                               void *context)
{
    (void)context;
    look_up(client, (struct lookup){.read = read_profile, .reply = send_profile}, request->group_id,
            (lludp_uuid){{0}});
}

static void on_roles_request(lludp_client *client, const lludp_group_role_data_request *request,
                             void *context)
{
    (void)context;
    look_up(client, (struct lookup){.read = read_roles, .reply = send_roles}, request->group_id,
            request->request_id);
}

static void on_titles_request(lludp_client *client, const lludp_group_titles_request *request,
                              void *context)
{
    (void)context;
    look_up(client, (struct lookup){.read = read_titles, .reply = send_titles}, request->group_id,
            request->request_id);
}

struct names_lookup {
    struct lookup lookup;
    size_t count;
    struct {
        lludp_uuid id;
        char name[GROUP_NAME_SIZE];
    } groups[];
};

static bool read_names(struct db *db, void *context, struct error *error)
{
    struct names_lookup *names = context;
    for (size_t i = 0; i < names->count; i++) {
        struct group group = {.name = "Unknown group"};
        if (!groups_find(db, names->groups[i].id, &group, error) && error->kind != ERROR_NOT_FOUND)
            return false;
        text_copy(names->groups[i].name, sizeof names->groups[i].name, group.name);
    }
    return true;
}

static void send_names(lludp_client *client, const struct lookup *lookup)
{
    const struct names_lookup *names = (const struct names_lookup *)lookup;
    lludp_uuid_group_name_reply_uuid_name_block blocks[MAX_NAMES];
    for (size_t i = 0; i < names->count; i++)
        blocks[i] = (lludp_uuid_group_name_reply_uuid_name_block){names->groups[i].id,
                                                                  names->groups[i].name};
    lludp_send_uuid_group_name_reply(client, &(lludp_uuid_group_name_reply){blocks, names->count});
}

static void on_name_request(lludp_client *client, const lludp_uuid_group_name_request *request,
                            void *context)
{
    (void)context;
    const size_t count = request->uuid_name_block_count;
    if (count == 0 || count > MAX_NAMES)
        return;
    struct names_lookup *names = malloc(sizeof *names + count * sizeof names->groups[0]);
    if (!names)
        return;
    *names = (struct names_lookup){{.read = read_names, .reply = send_names}, count};
    for (size_t i = 0; i < count; i++)
        names->groups[i].id = request->uuid_name_block[i].id;
    lookup_start(client, &names->lookup);
}

void group_profiles_subscribe(struct frontend *frontend)
{
    lludp_on_group_profile_request(frontend->lludp, on_profile_request, frontend);
    lludp_on_group_role_data_request(frontend->lludp, on_roles_request, frontend);
    lludp_on_group_titles_request(frontend->lludp, on_titles_request, frontend);
    lludp_on_uuid_group_name_request(frontend->lludp, on_name_request, frontend);
}
