/* Who is online, and what an admin does to them. It all goes by the database and the post, so it
 * makes no difference which server has them. */
#include "admin/handlers.h"
#include "grid/account_upkeep.h"
#include "grid/directory.h"
#include "grid/online.h"
#include "grid/post.h"
#include "grid/visits.h"

/* Each fits an audit entry whole. */
enum { REASON_SIZE = 401, BROADCAST_SIZE = 481 };

static void add_visitor(const struct online_person *person, void *call)
{
    api_append(call, "people",
               json_pack("{so so so sI}", "id", json_of_id(person->account_id), "name",
                         json_of_name(person->first_name, person->last_name), "region_id",
                         json_of_id(person->region_id), "arrived_at",
                         (json_int_t)person->arrived_unix_s));
}

bool people_show(struct db *db, struct api_call *call, struct error *error)
{
    api_answer(call, json_pack("{s[]}", "people"));
    return online_list(db, add_visitor, call, error);
}

/* Ends the visit of the account in the path, if it has one, and enters the deed. */
static bool send_away(struct db *db, const struct api_call *call, const char *verb,
                      struct error *error)
{
    struct account target;
    const char *reason;
    if (!api_text(call, "reason", REASON_SIZE, &reason, error) ||
        !accounts_find(db, call->id, &target, error))
        return false;
    char notice[2 * REASON_SIZE];
    snprintf(notice, sizeof notice, "An administrator has %s you%s%s", verb, *reason ? ": " : ".",
             reason);
    return visits_revoke(db, call->id, notice, error) &&
           api_audit(db, &call->actor, NULL, error, "%s %s %s%s%s", verb, target.name.first,
                     target.name.last, *reason ? ": " : "", reason);
}

bool people_kick(struct db *db, struct api_call *call, struct error *error)
{
    struct whereabouts whereabouts;
    return visits_find(db, call->id, &whereabouts, error) &&
           (!lludp_uuid_is_null(whereabouts.session_id) ||
            error_set_kind(error, ERROR_REFUSED, "they are not online")) &&
           send_away(db, call, "kicked", error);
}

bool people_ban(struct db *db, struct api_call *call, struct error *error)
{
    if (lludp_uuid_equal(call->id, call->actor.id))
        return error_set_kind(error, ERROR_REFUSED, "you cannot ban yourself");
    return send_away(db, call, "banned", error) && accounts_set_disabled(db, call->id, true, error);
}

bool people_unban(struct db *db, struct api_call *call, struct error *error)
{
    struct account target;
    return accounts_find(db, call->id, &target, error) &&
           (target.is_disabled || error_set_kind(error, ERROR_REFUSED, "they are not banned")) &&
           accounts_set_disabled(db, call->id, false, error) &&
           api_audit(db, &call->actor, NULL, error, "lifted the ban on %s %s", target.name.first,
                     target.name.last);
}

/* To every region if `region` is NULL. */
static bool announce(struct db *db, const struct account *speaker,
                     const struct region_record *region, const char *text, struct error *error)
{
    struct account_label name;
    if (!accounts_find_label(db, speaker->id, &name, error))
        return false;
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "speaker_id", lludp_llsd_uuid(speaker->id));
    lludp_llsd_set(body, "speaker_name", lludp_llsd_string(name.text));
    lludp_llsd_set(body, "text", lludp_llsd_string(text));
    const struct notice notice = {.kind = NOTICE_ANNOUNCEMENT, .body = body};
    const bool is_posted = region ? post_to_region(db, region->id, &notice, error)
                                  : post_to_all_regions(db, &notice, error);
    lludp_llsd_free(body);
    return is_posted && api_audit(db, speaker, region, error, "told everyone: %s", text);
}

bool people_broadcast(struct db *db, struct api_call *call, struct error *error)
{
    const char *text;
    lludp_uuid region_id;
    if (!api_text(call, "text", BROADCAST_SIZE, &text, error) ||
        !api_id(call, "region_id", &region_id, error))
        return false;
    if (!text[strspn(text, " \t\r\n")])
        return error_set_kind(error, ERROR_REFUSED, "the message is empty");
    if (lludp_uuid_is_null(region_id))
        return announce(db, &call->actor, NULL, text, error);
    struct directory_entry region;
    return directory_find(db, region_id, &region, error) &&
           announce(db, &call->actor, &region.record, text, error);
}
