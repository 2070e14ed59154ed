/* Offering a teleport, and taking or declining the offer. The protocol calls it a lure. */
#include "grid/teleport_offers.h"

#include <stdio.h>
#include <stdlib.h>

#include "region/teleports.h"
#include "viewer/alerts.h"
#include "viewer/instant_messages.h"
#include "viewer/lookup.h"

static const char ACTION[] = "offer a teleport";

struct offering {
    struct commit commit;
    struct kept_message offer;
    uint8_t god_level;
    enum message_fate fate; /* of the last that was not passed on */
    size_t count;
    lludp_uuid recipient_ids[UINT8_MAX];
};

static bool write_offers(struct db *db, void *context, struct error *error)
{
    struct offering *offering = context;
    offering->fate = MESSAGE_SENT;
    for (size_t i = 0; i < offering->count; i++) {
        enum message_fate fate;
        offering->offer.message.recipient_id = offering->recipient_ids[i];
        if (!teleport_offers_make(db, &offering->offer.message, offering->god_level, &fate, error))
            return false;
        if (fate != MESSAGE_SENT && fate != MESSAGE_MUTED)
            offering->fate = fate;
    }
    return true;
}

static void finish_offers(lludp_client *client, struct commit *commit)
{
    const struct offering *offering = (struct offering *)commit;
    if (client && !commit->succeeded)
        alert_refusal(client, ACTION, &commit->error);
    else if (client && !messages_check_fate(offering->fate, &commit->error))
        alert_refusal(client, offering->count > 1 ? "offer a teleport to some of them" : ACTION,
                      &commit->error);
    free(commit);
}

/* The bucket has the region's corner, the place, a direction and the region's rating. */
static void write_offer(struct kept_message *kept, const struct region *region,
                        const struct agent *agent, const char *text)
{
    static const char *const RATINGS[] = {
        [MATURITY_GENERAL] = "PG", [MATURITY_MODERATE] = "M", [MATURITY_ADULT] = "A"};
    const struct region_identity *identity = &region->identity;
    const lludp_vec3 position = agent->avatar.body.motion.position;
    char bucket[MESSAGE_MAX_BUCKET_BYTES];
    const int length = snprintf(bucket, sizeof bucket, "%u|%u|%d|%d|%d|1|0|0|%s", identity->x_m,
                                identity->y_m, (int)position.x, (int)position.y, (int)position.z,
                                RATINGS[region->world->settings.maturity]);
    messages_keep(kept, &(struct message){.sender_id = agent->actor.id,
                                          .sender_name = agent->name,
                                          .text = text,
                                          .bucket = {(const uint8_t *)bucket, (size_t)length + 1},
                                          .region_id = identity->id,
                                          .position = position});
}

static void on_start(lludp_client *client, const lludp_start_lure *lure, void *context)
{
    struct region *region = ((struct frontend *)context)->region;
    const struct agent *agent = agent_of(client);
    struct offering *offering = agent->has_arrived ? malloc(sizeof *offering) : NULL;
    if (!offering) {
        alert_send(client, "Cannot %s just now.", ACTION);
        return;
    }
    *offering = (struct offering){.commit = {.write = write_offers, .finish = finish_offers},
                                  .god_level = agent->actor.god_level};
    write_offer(&offering->offer, region, agent, lure->message);
    while (offering->count < lure->target_data_count && offering->count < UINT8_MAX &&
           instant_messages_allow(client)) {
        offering->recipient_ids[offering->count] = lure->target_data[offering->count].target_id;
        offering->count++;
    }
    if (offering->count)
        commit_start(region, client, &offering->commit);
    else
        free(offering);
}

struct acceptance {
    struct commit commit;
    struct region *region;
    struct kept_message answer;
    struct account_place destination;
};

static bool write_acceptance(struct db *db, void *context, struct error *error)
{
    struct acceptance *acceptance = context;
    return teleport_offers_answer(db, &acceptance->answer.message, &acceptance->destination, error);
}

static void finish_acceptance(lludp_client *client, struct commit *commit)
{
    const struct acceptance *acceptance = (struct acceptance *)commit;
    if (client && !(commit->succeeded &&
                    teleports_move(acceptance->region, agent_of(client), TELEPORT_INVITED,
                                   acceptance->destination, &commit->error)))
        teleports_refuse(client, &commit->error);
    free(commit);
}

static void on_accept(lludp_client *client, const lludp_teleport_lure_request *request,
                      void *context)
{
    const struct agent *agent = agent_of(client);
    struct acceptance *acceptance = malloc(sizeof *acceptance);
    if (!acceptance) {
        struct error error;
        error_no_memory(&error);
        teleports_refuse(client, &error);
        return;
    }
    *acceptance =
        (struct acceptance){.commit = {.write = write_acceptance, .finish = finish_acceptance},
                            .region = ((struct frontend *)context)->region};
    messages_keep(&acceptance->answer, &(struct message){.dialog = DIALOG_TELEPORT_ACCEPTED,
                                                         .sender_id = agent->actor.id,
                                                         .sender_name = agent->name,
                                                         .id = request->lure_id});
    commit_start(acceptance->region, client, &acceptance->commit);
}

/* Nobody needs to hear that an offer which they do not want has expired. */
static bool decline(struct db *db, const struct message *answer, struct error *error)
{
    struct account_place destination;
    return teleport_offers_answer(db, answer, &destination, error) ||
           error->kind == ERROR_NOT_FOUND;
}

void teleport_offers_on_decline(struct frontend *frontend, lludp_client *client,
                                const struct message *message)
{
    instant_messages_commit(frontend, client, message, decline, "decline the offer");
}

void teleport_offers_subscribe(struct frontend *frontend)
{
    lludp_on_start_lure(frontend->lludp, on_start, frontend);
    lludp_on_teleport_lure_request(frontend->lludp, on_accept, frontend);
}
