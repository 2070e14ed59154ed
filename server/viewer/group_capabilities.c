/* GroupMemberData, which lists a group's members, and GroupAPIv1, which keeps its bans. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "grid/group_bans.h"
#include "grid/group_roster.h"
#include "viewer/capability_call.h"
#include "viewer/llsd_spool.h"

enum { BAN_CREATE = 1, BAN_DELETE = 2 };

struct roster_request {
    lludp_uuid group_id, reader_id;
    struct roster roster;
};

static bool read_roster(struct db *db, void *context, struct error *error)
{
    struct roster_request *request = context;
    return roster_load(db, request->group_id, request->reader_id, &request->roster, error);
}

static lludp_llsd *powers_text(uint64_t powers)
{
    char text[sizeof "0123456789ABCDEF"];
    snprintf(text, sizeof text, "%016" PRIX64, powers);
    return lludp_llsd_string(text);
}

/* What is left out is as for the first role, Everyone. */
static void spool_member(struct llsd_spool *spool, const struct roster *roster,
                         const struct roster_entry *entry)
{
    lludp_llsd *member = lludp_llsd_map();
    lludp_llsd_set(member, "last_login", lludp_llsd_string(roster_status_of(entry).text));
    if (entry->title_role != 0)
        lludp_llsd_set(member, "title", lludp_llsd_integer(entry->title_role));
    if (entry->powers != roster->roles.roles[0].powers)
        lludp_llsd_set(member, "powers", powers_text(entry->powers));
    if (entry->is_owner)
        lludp_llsd_set(member, "owner", lludp_llsd_string("Y"));
    spool_markup(spool, "<key>");
    spool_markup(spool, lludp_uuid_format(entry->account_id).text);
    spool_markup(spool, "</key>");
    spool_value(spool, member);
}

static void spool_roster(struct llsd_spool *spool, const struct roster_request *request,
                         const lludp_llsd *body)
{
    const struct roster *roster = &request->roster;
    lludp_llsd *titles = lludp_llsd_array();
    for (size_t i = 0; i < roster->roles.count; i++)
        lludp_llsd_append(titles, lludp_llsd_string(roster->roles.roles[i].title));
    spool_markup(spool, "<map><key>group_id</key>");
    spool_value(spool, lludp_llsd_uuid(request->group_id));
    spool_markup(spool, "<key>titles</key>");
    spool_value(spool, titles);
    spool_markup(spool, "<key>defaults</key><map><key>default_powers</key>");
    spool_value(spool, powers_text(roster->roles.roles[0].powers));
    spool_markup(spool, "</map><key>members</key><map>");
    const int32_t start = lludp_llsd_as_integer(lludp_llsd_get(body, "page_start"));
    const int32_t size = lludp_llsd_as_integer(lludp_llsd_get(body, "page_size"));
    const size_t first = start > 0 ? (size_t)start : 0;
    for (size_t i = first; i < roster->count && (size <= 0 || i - first < (size_t)size); i++)
        spool_member(spool, roster, &roster->entries[i]);
    spool_markup(spool, "</map></map>");
}

void capability_group_members(struct db *db, const struct capability_call *call)
{
    struct roster_request request = {lludp_llsd_as_uuid(lludp_llsd_get(call->body, "group_id")),
                                     .reader_id = call->session.agent_id};
    struct llsd_spool spool = {0};
    struct error error;
    const bool is_read = db_snapshot(db, read_roster, &request, &error);
    if (is_read)
        spool_roster(&spool, &request, call->body);
    if (!is_read || !spool_reply(&spool, call->request, &error))
        capability_reply_error(call->request, &error);
    spool_free(&spool);
    roster_free(&request.roster);
}

struct ban_request {
    lludp_uuid group_id, actor_id;
    const lludp_llsd *body;
};

static bool write_bans(struct db *db, void *context, struct error *error)
{
    const struct ban_request *request = context;
    const int32_t action = lludp_llsd_as_integer(lludp_llsd_get(request->body, "ban_action"));
    const lludp_llsd *ids = lludp_llsd_get(request->body, "ban_ids");
    if ((action != BAN_CREATE && action != BAN_DELETE) || lludp_llsd_count(ids) > GROUP_MAX_BANS)
        return error_set_kind(error, ERROR_REFUSED, "it needs a ban_action and at most %d ban_ids",
                              GROUP_MAX_BANS);
    struct group_access access;
    bool is_written = groups_open(db, request->group_id, request->actor_id, &access, error);
    for (size_t i = 0; is_written && i < lludp_llsd_count(ids); i++) {
        const lludp_uuid id = lludp_llsd_as_uuid(lludp_llsd_at(ids, i));
        is_written = action == BAN_CREATE ? group_bans_add(db, &access, id, error)
                                          : group_bans_remove(db, &access, id, error);
    }
    return is_written;
}

static void add_ban(lludp_uuid account_id, int64_t banned_unix_s, void *list)
{
    lludp_llsd *ban = lludp_llsd_set(list, lludp_uuid_format(account_id).text, lludp_llsd_map());
    lludp_llsd_set(ban, "ban_date", lludp_llsd_date((double)banned_unix_s));
}

void capability_group_bans(struct db *db, const struct capability_call *call)
{
    struct ban_request request = {.actor_id = call->session.agent_id, .body = call->body};
    const char *id = http_request_query(call->request, "group_id");
    if (!id || !lludp_uuid_parse(id, strlen(id), &request.group_id)) {
        http_reply_text(call->request, HTTP_BAD_REQUEST, "it needs a group_id");
        return;
    }
    lludp_llsd *reply = lludp_llsd_map();
    lludp_llsd_set(reply, "group_id", lludp_llsd_uuid(request.group_id));
    lludp_llsd *list = lludp_llsd_set(reply, "ban_list", lludp_llsd_map());
    struct error error;
    if ((!call->body || db_transaction(db, write_bans, &request, &error)) &&
        group_bans_list(db, request.group_id, request.actor_id, add_ban, list, &error)) {
        http_reply_llsd(call->request, reply);
        return;
    }
    lludp_llsd_free(reply);
    capability_reply_error(call->request, &error);
}
