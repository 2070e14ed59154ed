/* Access and ban lists, freezing and ejecting. */
#include <stdlib.h>

#include "base/clock.h"
#include "region/parcels.h"
#include "viewer/alerts.h"
#include "viewer/subjects.h"

enum { EJECT_AND_BAN = 1, THAW = 1 }; /* flags of the two messages */

/* Viewers ask with every selection, so someone who may not see a list just gets an empty one. */
static void send_list(lludp_client *client, const struct parcel *parcel, uint32_t list,
                      int32_t sequence_id)
{
    struct error error;
    const size_t shown_count =
        parcels_may_manage_list(parcel, agent_of(client), list, &error) ? parcel->access_count : 0;
    lludp_parcel_access_list_reply_list *entries = calloc(shown_count + 1, sizeof *entries);
    if (!entries)
        return;
    lludp_parcel_access_list_reply reply = {.agent_id = lludp_client_agent_id(client),
                                            .sequence_id = sequence_id,
                                            .flags = list,
                                            .local_id = parcel->local_id,
                                            .list = entries};
    const int64_t now_unix_s = clock_unix_s();
    for (size_t i = 0; i < shown_count; i++) {
        const struct parcel_access *entry = &parcel->access[i];
        if (entry->flags & list && !parcel_access_has_expired(entry, now_unix_s))
            entries[reply.list_count++] = (lludp_parcel_access_list_reply_list){
                entry->agent_id, (int32_t)entry->expires_unix_s, list};
    }
    lludp_send_parcel_access_list_reply(client, &reply);
    free(entries);
}

static void on_list_request(lludp_client *client, const lludp_parcel_access_list_request *request,
                            void *context)
{
    const struct frontend *frontend = context;
    const struct parcel *parcel =
        land_find_parcel(&frontend->region->world->land, request->local_id);
    if (parcel && request->flags & PARCEL_ACCESS_ALLOWED)
        send_list(client, parcel, PARCEL_ACCESS_ALLOWED, request->sequence_id);
    if (parcel && request->flags & PARCEL_ACCESS_BANNED)
        send_list(client, parcel, PARCEL_ACCESS_BANNED, request->sequence_id);
}

/* The message's own count of parts is only the viewer's guess, so each part takes effect alone. */
static void on_list_update(lludp_client *client, const lludp_parcel_access_list_update *update,
                           void *context)
{
    const struct frontend *frontend = context;
    struct parcel_access entries[UINT8_MAX];
    for (size_t i = 0; i < update->list_count; i++)
        entries[i] = (struct parcel_access){.agent_id = update->list[i].id,
                                            .expires_unix_s = (uint32_t)update->list[i].time};
    const struct list_part part = {update->flags, update->transaction_id, entries,
                                   update->list_count};
    struct agent *agent = agent_of(client);
    struct error error;
    struct parcel *parcel = parcels_find_for(frontend->region, agent, update->local_id, &error);
    if (parcel && parcels_change_list(frontend->region, agent, parcel, &part, &error))
        return;
    alert_refusal(client, "change the list", &error);
    if (parcel)
        parcels_send_selected(frontend, client, parcel);
}

static void impose(const struct frontend *frontend, lludp_client *client, lludp_uuid target_id,
                   enum sanction sanction)
{
    static const struct {
        const char *action, *deed;
    } WORDS[] = {
        [SANCTION_FREEZE] = {"freeze them", "frozen"},
        [SANCTION_THAW] = {"thaw them", "thawed"},
        [SANCTION_EJECT] = {"eject them", "ejected"},
        [SANCTION_EJECT_AND_BAN] = {"eject and ban them", "ejected and banned"},
    };
    struct agent *agent = agent_of(client);
    struct error error;
    const struct agent *target =
        parcel_watch_sanction(frontend->region, agent, target_id, sanction, &error);
    if (!target) {
        alert_refusal(client, WORDS[sanction].action, &error);
        return;
    }
    alert_send(client_of(target), "%s has %s you.", agent->name, WORDS[sanction].deed);
    alert_send(client, "You have %s %s.", WORDS[sanction].deed, target->name);
}

static void on_freeze(lludp_client *client, const lludp_freeze_user *message, void *frontend)
{
    impose(frontend, client, message->target_id,
           message->flags & THAW ? SANCTION_THAW : SANCTION_FREEZE);
}

static void on_eject(lludp_client *client, const lludp_eject_user *message, void *frontend)
{
    impose(frontend, client, message->target_id,
           message->flags & EJECT_AND_BAN ? SANCTION_EJECT_AND_BAN : SANCTION_EJECT);
}

void parcel_access_subscribe(struct frontend *frontend)
{
    lludp_on_parcel_access_list_request(frontend->lludp, on_list_request, frontend);
    lludp_on_parcel_access_list_update(frontend->lludp, on_list_update, frontend);
    lludp_on_freeze_user(frontend->lludp, on_freeze, frontend);
    lludp_on_eject_user(frontend->lludp, on_eject, frontend);
}
