/* What viewers ask to change in groups. Each message is one transaction, and any reply follows it.
 * Viewers learn of the effects from standing.c. */
#include <stdlib.h>

#include "base/text.h"
#include "grid/group_invitations.h"
#include "grid/group_roles.h"
#include "viewer/alerts.h"
#include "viewer/instant_messages.h"
#include "viewer/lookup.h"

enum { MEMBER_ADD, MEMBER_REMOVE, MEMBER_KEEP }; /* in GroupRoleChanges */
enum { REPLY_TEXT_SIZE = 255 };

/* One block of a message. */
struct entry {
    lludp_uuid account_id;
    uint32_t action;
    struct group_role role;
};

struct change;

struct change_kind {
    const char *action;
    /* One of these two. The second is for members only, and is called for each entry. */
    bool (*write)(struct db *db, struct change *change, struct error *error);
    bool (*write_entry)(struct db *db, struct change *change, const struct entry *entry,
                        struct error *error);
    void (*reply)(lludp_client *client, const struct change *change);
    bool reply_gives_cause;
};

struct change {
    struct commit commit;
    const struct change_kind *kind;
    struct group_access access; /* at first only its two ids */
    char actor_name[2 * SESSION_NAME_SIZE];
    struct group wanted;
    bool accepts_notices, is_in_profile;
    bool is_too_long;    /* some text did not fit */
    bool is_known_owner; /* see groups_leave() */
    bool is_dissolved;   /* by an earlier entry */
    size_t skipped_count;
    struct error first_skip;
    size_t count;
    struct entry entries[];
};

static bool open_group(struct db *db, struct change *change, struct error *error)
{
    struct group_access *access = &change->access;
    return groups_open(db, access->group.id, access->actor_id, access, error);
}

static bool write_change(struct db *db, void *context, struct error *error)
{
    struct change *change = context;
    if (change->is_too_long)
        return error_set_kind(error, ERROR_REFUSED, "some of the text is too long, or not UTF-8");
    if (change->kind->write)
        return change->kind->write(db, change, error);
    change->skipped_count = 0;
    change->is_dissolved = false;
    bool is_written = open_group(db, change, error);
    for (size_t i = 0; is_written && i < change->count; i++)
        is_written = change->kind->write_entry(db, change, &change->entries[i], error);
    return is_written;
}

static void finish_change(lludp_client *client, struct commit *commit)
{
    const struct change *change = (const struct change *)commit;
    if (client && !commit->succeeded && !change->kind->reply_gives_cause)
        alert_refusal(client, change->kind->action, &commit->error);
    if (client && change->kind->reply)
        change->kind->reply(client, change);
    free(commit);
}

/* NULL without memory, and the user has been told. */
static struct change *new_change(lludp_client *client, const struct change_kind *kind,
                                 lludp_uuid group_id, size_t count)
{
    struct change *change = calloc(1, sizeof *change + count * sizeof change->entries[0]);
    if (!change) {
        struct error error;
        error_no_memory(&error);
        alert_refusal(client, kind->action, &error);
        return NULL;
    }
    change->commit.write = write_change;
    change->commit.finish = finish_change;
    change->kind = kind;
    change->access.group.id = group_id;
    change->access.actor_id = agent_of(client)->actor.id;
    text_copy(change->actor_name, sizeof change->actor_name, agent_of(client)->name);
    change->count = count;
    return change;
}

/* Takes NULL. */
static void start(const struct frontend *frontend, lludp_client *client, struct change *change)
{
    if (change)
        commit_start(frontend->region, client, &change->commit);
}

/* The same, for a change that may dissolve the group. */
static void start_parting(const struct frontend *frontend, lludp_client *client,
                          struct change *change)
{
    if (change)
        change->is_known_owner = changes_may_hide_owner(frontend->region, change->access.group.id);
    start(frontend, client, change);
}

static void take_text(struct change *change, char *out, size_t size, const char *text)
{
    change->is_too_long |= !text_copy(out, size, text);
}

#define TERMS_OF(request)                                                                          \
    ((struct group_terms){.insignia_id = (request)->insignia_id,                                   \
                          .enrolment_fee = (request)->membership_fee,                              \
                          .is_open = (request)->open_enrollment,                                   \
                          .is_listed = (request)->show_in_list,                                    \
                          .is_published = (request)->allow_publish,                                \
                          .is_mature = (request)->mature_publish})

static bool found(struct db *db, struct change *change, struct error *error)
{
    change->wanted.founder_id = change->access.actor_id;
    return groups_found(db, &change->wanted, error);
}

static void reply_founded(lludp_client *client, const struct change *change)
{
    lludp_create_group_reply reply = {.agent_id = change->access.actor_id,
                                      .success = change->commit.succeeded};
    char text[REPLY_TEXT_SIZE];
    if (reply.success) {
        reply.group_id = change->wanted.id;
    } else {
        struct refusal_text refusal;
        alert_word_refusal(&refusal, change->kind->action, &change->commit.error);
        text_copy(text, sizeof text, refusal.text);
        reply.message = text;
    }
    lludp_send_create_group_reply(client, &reply);
}

static void on_create(lludp_client *client, const lludp_create_group_request *request,
                      void *context)
{
    static const struct change_kind KIND = {"create the group", found, .reply = reply_founded,
                                            .reply_gives_cause = true};
    struct change *change = new_change(client, &KIND, (lludp_uuid){{0}}, 0);
    if (!change)
        return;
    struct group *group = &change->wanted;
    group->terms = TERMS_OF(request);
    take_text(change, group->name, sizeof group->name, request->name);
    take_text(change, group->terms.charter, sizeof group->terms.charter, request->charter);
    start(context, client, change);
}

static bool set_terms(struct db *db, struct change *change, struct error *error)
{
    return open_group(db, change, error) &&
           groups_set_terms(db, &change->access, &change->wanted.terms, error);
}

static void on_update(lludp_client *client, const lludp_update_group_info *request, void *context)
{
    static const struct change_kind KIND = {"change the group", .write = set_terms};
    struct change *change = new_change(client, &KIND, request->group_id, 0);
    if (!change)
        return;
    struct group_terms *terms = &change->wanted.terms;
    *terms = TERMS_OF(request);
    take_text(change, terms->charter, sizeof terms->charter, request->charter);
    start(context, client, change);
}

static bool join(struct db *db, struct change *change, struct error *error)
{
    return groups_join(db, change->access.group.id, change->access.actor_id, error);
}

static void reply_joined(lludp_client *client, const struct change *change)
{
    const lludp_join_group_reply reply = {change->access.actor_id, change->access.group.id,
                                          change->commit.succeeded};
    lludp_send_join_group_reply(client, &reply);
}

static void on_join(lludp_client *client, const lludp_join_group_request *request, void *context)
{
    static const struct change_kind KIND = {"join the group", join, .reply = reply_joined};
    start(context, client, new_change(client, &KIND, request->group_id, 0));
}

static bool accept_invitation(struct db *db, struct change *change, struct error *error)
{
    return group_invitations_accept(db, change->access.group.id, change->access.actor_id, error);
}

static bool decline_invitation(struct db *db, struct change *change, struct error *error)
{
    return group_invitations_decline(db, change->access.group.id, change->access.actor_id, error);
}

void group_changes_on_answer(struct frontend *frontend, lludp_client *client,
                             const struct message *message)
{
    static const struct change_kind ACCEPT = {"join the group", accept_invitation,
                                              .reply = reply_joined};
    static const struct change_kind DECLINE = {"decline", .write = decline_invitation};
    const bool accepts = message->dialog == DIALOG_GROUP_INVITATION_ACCEPTED;
    start(frontend, client, new_change(client, accepts ? &ACCEPT : &DECLINE, message->id, 0));
}

static bool leave(struct db *db, struct change *change, struct error *error)
{
    return open_group(db, change, error) &&
           groups_leave(db, &change->access, change->is_known_owner, error);
}

static void reply_left(lludp_client *client, const struct change *change)
{
    const lludp_leave_group_reply reply = {change->access.actor_id, change->access.group.id,
                                           change->commit.succeeded};
    lludp_send_leave_group_reply(client, &reply);
}

static void on_leave(lludp_client *client, const lludp_leave_group_request *request, void *context)
{
    static const struct change_kind KIND = {"leave the group", leave, .reply = reply_left};
    start_parting(context, client, new_change(client, &KIND, request->group_id, 0));
}

static bool eject(struct db *db, struct change *change, const struct entry *entry,
                  struct error *error)
{
    return groups_eject(db, &change->access, entry->account_id, error);
}

static void reply_ejected(lludp_client *client, const struct change *change)
{
    const lludp_eject_group_member_reply reply = {change->access.actor_id, change->access.group.id,
                                                  change->commit.succeeded};
    lludp_send_eject_group_member_reply(client, &reply);
}

static void on_eject(lludp_client *client, const lludp_eject_group_member_request *request,
                     void *context)
{
    static const struct change_kind KIND = {"eject", .write_entry = eject, .reply = reply_ejected};
    struct change *change = new_change(client, &KIND, request->group_id, request->eject_data_count);
    for (size_t i = 0; change && i < change->count; i++)
        change->entries[i].account_id = request->eject_data[i].ejectee_id;
    start(context, client, change);
}

/* One person who cannot be invited does not hold up a whole list. */
static bool invite(struct db *db, struct change *change, const struct entry *entry,
                   struct error *error)
{
    if (group_invitations_send(db, &change->access, change->actor_name, entry->account_id,
                               entry->role.id, error))
        return true;
    if (error->kind != ERROR_REFUSED && error->kind != ERROR_NOT_FOUND)
        return false;
    if (change->skipped_count++ == 0)
        change->first_skip = *error;
    return change->skipped_count < change->count;
}

static void reply_invited(lludp_client *client, const struct change *change)
{
    if (change->commit.succeeded && change->skipped_count > 0)
        alert_send(client, "%zu of %zu people were not invited; the first because %s.",
                   change->skipped_count, change->count, change->first_skip.text);
}

static void on_invite(lludp_client *client, const lludp_invite_group_request *request,
                      void *context)
{
    static const struct change_kind KIND = {"invite", .write_entry = invite,
                                            .reply = reply_invited};
    size_t count = 0;
    while (count < request->invite_data_count && instant_messages_allow(client))
        count++;
    struct change *change = count ? new_change(client, &KIND, request->group_id, count) : NULL;
    for (size_t i = 0; change && i < change->count; i++) {
        change->entries[i].account_id = request->invite_data[i].invitee_id;
        change->entries[i].role.id = request->invite_data[i].role_id;
    }
    start(context, client, change);
}

static bool edit_role(struct db *db, struct change *change, const struct entry *entry,
                      struct error *error)
{
    return group_roles_edit(db, &change->access, (enum role_edit)entry->action, &entry->role,
                            error);
}

static void on_role_update(lludp_client *client, const lludp_group_role_update *request,
                           void *context)
{
    static const struct change_kind KIND = {"change the roles", .write_entry = edit_role};
    struct change *change = new_change(client, &KIND, request->group_id, request->role_data_count);
    for (size_t i = 0; change && i < change->count; i++) {
        const lludp_group_role_update_role_data *block = &request->role_data[i];
        struct group_role *role = &change->entries[i].role;
        change->entries[i].action = block->update_type;
        role->id = block->role_id;
        role->powers = block->powers;
        take_text(change, role->name, sizeof role->name, block->name);
        take_text(change, role->title, sizeof role->title, block->title);
        take_text(change, role->description, sizeof role->description, block->description);
    }
    start(context, client, change);
}

static bool change_holder(struct db *db, struct change *change, const struct entry *entry,
                          struct error *error)
{
    if (change->is_dissolved)
        return true;
    if (entry->action == MEMBER_REMOVE &&
        groups_is_abdication(&change->access, entry->account_id, entry->role.id)) {
        change->is_dissolved = true;
        return groups_leave(db, &change->access, change->is_known_owner, error);
    }
    if (entry->action == MEMBER_ADD)
        return group_roles_assign(db, &change->access, entry->account_id, entry->role.id, error);
    if (entry->action == MEMBER_REMOVE)
        return group_roles_withdraw(db, &change->access, entry->account_id, entry->role.id, error);
    return entry->action == MEMBER_KEEP ||
           error_set_kind(error, ERROR_REFUSED, "that is no known kind of change");
}

static void on_role_changes(lludp_client *client, const lludp_group_role_changes *request,
                            void *context)
{
    static const struct change_kind KIND = {"change who has the role",
                                            .write_entry = change_holder};
    struct change *change =
        new_change(client, &KIND, request->group_id, request->role_change_count);
    for (size_t i = 0; change && i < change->count; i++) {
        change->entries[i].account_id = request->role_change[i].member_id;
        change->entries[i].action = request->role_change[i].change;
        change->entries[i].role.id = request->role_change[i].role_id;
    }
    start_parting(context, client, change);
}

static bool activate(struct db *db, struct change *change, struct error *error)
{
    return groups_activate(db, change->access.group.id, change->access.actor_id, error);
}

static void on_activate(lludp_client *client, const lludp_activate_group *request, void *context)
{
    static const struct change_kind KIND = {"make the group active", .write = activate};
    start(context, client, new_change(client, &KIND, request->group_id, 0));
}

static bool choose_title(struct db *db, struct change *change, const struct entry *entry,
                         struct error *error)
{
    return groups_choose_title(db, change->access.group.id, change->access.actor_id, entry->role.id,
                               error);
}

static void on_title_update(lludp_client *client, const lludp_group_title_update *request,
                            void *context)
{
    static const struct change_kind KIND = {"wear the title", .write_entry = choose_title};
    struct change *change = new_change(client, &KIND, request->group_id, 1);
    if (change)
        change->entries[0].role.id = request->title_role_id;
    start(context, client, change);
}

static bool set_options(struct db *db, struct change *change, struct error *error)
{
    return groups_set_options(db, change->access.group.id, change->access.actor_id,
                              change->accepts_notices, change->is_in_profile, error);
}

static void on_set_options(lludp_client *client, const lludp_set_group_accept_notices *request,
                           void *context)
{
    static const struct change_kind KIND = {"save your choices", .write = set_options};
    struct change *change = new_change(client, &KIND, request->group_id, 0);
    if (!change)
        return;
    change->accepts_notices = request->accept_notices;
    change->is_in_profile = request->list_in_profile;
    start(context, client, change);
}

void group_changes_subscribe(struct frontend *frontend)
{
    lludp_on_create_group_request(frontend->lludp, on_create, frontend);
    lludp_on_update_group_info(frontend->lludp, on_update, frontend);
    lludp_on_join_group_request(frontend->lludp, on_join, frontend);
    lludp_on_leave_group_request(frontend->lludp, on_leave, frontend);
    lludp_on_eject_group_member_request(frontend->lludp, on_eject, frontend);
    lludp_on_invite_group_request(frontend->lludp, on_invite, frontend);
    lludp_on_group_role_update(frontend->lludp, on_role_update, frontend);
    lludp_on_group_role_changes(frontend->lludp, on_role_changes, frontend);
    lludp_on_activate_group(frontend->lludp, on_activate, frontend);
    lludp_on_group_title_update(frontend->lludp, on_title_update, frontend);
    lludp_on_set_group_accept_notices(frontend->lludp, on_set_options, frontend);
}
