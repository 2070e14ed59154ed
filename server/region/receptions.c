#include "region/receptions.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "db/doubt.h"
#include "grid/messages.h"
#include "region/agents.h"
#include "region/avatars.h"
#include "region/children.h"
#include "region/entry.h"
#include "region/landing.h"
#include "region/packing.h"

enum { CLAIM_RETRY_MS = 250, LONGEST_LEAD_MS = 500, DELAY_UNIT_MS = 10 };

/* The admission's details. Bytes only, so that it has one form on every machine. */
struct ticket {
    lludp_uuid token, from_region_id;
    uint8_t is_across_border, uses_god_powers;
    uint8_t delay; /* until the avatar is packed, in DELAY_UNIT_MS */
};

struct reception {
    struct letter letter;
    LIST_ENTRY(reception) among_claims;
    struct region *region;
    struct agent *agent; /* NULL once it has left */
    struct handover handover;
    struct account_place place;
    lludp_time_ms packed_ms; /* an estimate */
    bool is_across_border, is_claiming, is_queued;

    struct buffer stored; /* the rest are the job's while it runs */
    struct luggage luggage;
    struct appearance appearance;
    bool succeeded, has_failed_before;
    struct error error;
};

struct post_question receptions_question(const struct agent *agent, const struct handover *handover,
                                         const struct itinerary *itinerary)
{
    const struct ticket ticket = {
        handover->token, handover->from_region_id, itinerary->way == TELEPORT_ACROSS_BORDER,
        agent->actor.god_level > 0, (uint8_t)(itinerary->delay_ms / DELAY_UNIT_MS)};
    const bool is_routed =
        itinerary->way == TELEPORT_TO_LOCATION || itinerary->way == TELEPORT_TO_LANDMARK;
    return admission_question(&(struct admission_request){
        .purpose = ADMISSION_TRAVELLER,
        .session = agent->session,
        .start = is_routed ? REGION_START_NAMED : REGION_START_AT,
        .position = itinerary->place.position,
        .look_at = itinerary->place.look_at,
        .details = {(const uint8_t *)&ticket, sizeof ticket},
    });
}

static const struct ticket *ticket_of(const struct admission_request *request)
{
    return request->details.size == sizeof(struct ticket) ? (const void *)request->details.data
                                                          : NULL;
}

/* A viewer that crosses a border opens no circuit for it. */
static const char *obstacle_for(const struct region *region, const struct agent *present,
                                const struct ticket *ticket)
{
    if (!ticket ||
        (present && (!present->child || (present->reception && present->reception->is_claiming))))
        return "You have only just left that region. Try again in a moment.";
    if (ticket->is_across_border && !(present && region->observer.viewing_of(present).is_connected))
        return "Your viewer is not connected to that region.";
    return NULL;
}

static bool check(const struct region *region, struct agent *agent,
                  const struct admission_request *request, struct error *refusal)
{
    const struct ticket *ticket = ticket_of(request);
    const char *reason = entry_reason_to_refuse(region, agent);
    if (!reason)
        reason = obstacle_for(region, agents_find(region, agent->session.session_id), ticket);
    if (reason)
        return error_set_kind(refusal, ERROR_REFUSED, "%s", reason);

    struct actor actor = agent->actor;
    actor.god_level = ticket->uses_god_powers ? agent->account_god_level : 0;
    struct account_place place = {.position = request->position, .look_at = request->look_at};
    const bool is_routed = request->start == REGION_START_NAMED;
    struct error error;
    if (!landing_choose(region, &actor, is_routed ? LANDING_ROUTED : LANDING_EXACT, &place, &error))
        return error_set_kind(refusal, ERROR_REFUSED, "Cannot enter %s: %s.", region->identity.name,
                              error.text);
    agent->start_position = place.position;
    agent->start_look_at = place.look_at;
    return children_prepare(region, agent, ticket->from_region_id) || error_no_memory(refusal);
}

/* Without memory the viewer is turned away when it comes. */
static void expect(struct region *region, struct agent *agent,
                   const struct admission_request *request, bool was_there)
{
    (void)was_there;
    const struct ticket *ticket = ticket_of(request);
    const lludp_time_ms now = clock_now_ms();
    children_hold(agent, now + 2 * (lludp_time_ms)region->journeys.timeout_ms);
    receptions_abandon(agent);
    agent->reception = malloc(sizeof *agent->reception);
    if (agent->reception)
        *agent->reception = (struct reception){
            .region = region,
            .agent = agent,
            .handover = {agent->actor.id, agent->session.session_id, ticket->token,
                         ticket->from_region_id, region->identity.id},
            .place = {region->identity.id, agent->start_position, agent->start_look_at},
            .packed_ms = now + (lludp_time_ms)ticket->delay * DELAY_UNIT_MS,
            .is_across_border = ticket->is_across_border,
        };
}

const struct admission_rules RECEPTIONS_RULES = {.check = check, .accept = expect};

static lludp_llsd *news_of(const struct reception *reception, const char *refusal)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "token", lludp_llsd_uuid(reception->handover.token));
    lludp_llsd_set(body, "refusal", lludp_llsd_string(refusal));
    return body;
}

/* A change of standing or of appearance since the admission was told to the source. */
static bool write_claim(struct db *db, void *context, struct error *error)
{
    struct reception *reception = context;
    const struct handover *handover = &reception->handover;
    const lludp_uuid id = handover->account_id;
    luggage_free(&reception->luggage);
    if (!regions_check_hold(db, &reception->region->hold, error) ||
        !handovers_claim(db, handover, &reception->stored, error) ||
        !luggage_decode(buffer_bytes(&reception->stored), id, &reception->luggage, error))
        return false;
    lludp_llsd *body = news_of(reception, "");
    const bool is_posted = post_to_region(db, handover->from_region_id,
                                          &(struct notice){NOTICE_HANDOVER, id, body}, error);
    lludp_llsd_free(body);
    return is_posted && accounts_set_place(db, id, ACCOUNT_LAST_PLACE, &reception->place, error) &&
           appearances_load(db, id, &reception->appearance, error) &&
           standing_post(db, id, error) &&
           messages_begin_visit(db, id, handover->to_region_id, error);
}

static void run_claim(struct db *db, void *context)
{
    struct reception *reception = context;
    reception->succeeded = db_repeatable_transaction(db, write_claim, reception, &reception->error);
    mailbox_reply(&reception->region->mailbox, &reception->letter);
}

static void stop_claiming(struct reception *reception)
{
    if (!reception->is_claiming)
        return;
    reception->is_claiming = false;
    LIST_REMOVE(reception, among_claims);
    reception->region->receptions.claim_count--;
}

static void destroy(struct reception *reception)
{
    stop_claiming(reception);
    luggage_free(&reception->luggage);
    buffer_free(&reception->stored);
    free(reception);
}

/* The avatar may be this region's, and its viewer has gone. */
static void give_up(struct reception *reception)
{
    passages_note_vanishing(reception->region, reception->handover.account_id,
                            reception->handover.session_id, &reception->place);
    destroy(reception);
}

static void arrive(struct reception *reception)
{
    struct region *region = reception->region;
    struct agent *agent = reception->agent;
    const lludp_time_ms now = clock_now_ms();
    const bool has_lead = reception->is_across_border && reception->packed_ms < now;
    const lludp_time_ms lead_ms = has_lead ? now - reception->packed_ms : 0;
    agent->appearance = reception->appearance;
    agent->start_position = reception->place.position;
    agent->start_look_at = reception->place.look_at;
    if (!agents_arrive(region, agent)) {
        region->observer.agent_dismissed(agent, "The region cannot take your avatar just now.");
        return;
    }
    agent->reception = NULL;
    packing_resume(region, agent, &reception->luggage,
                   now - (lead_ms < LONGEST_LEAD_MS ? lead_ms : LONGEST_LEAD_MS));
    agent->start_position = agent->avatar.body.motion.position;
    if (region->observer.traveller_arrived(agent, region->observer.context))
        packing_dress(region, agent, &reception->luggage);
    destroy(reception);
    forwarding_deliver(region, agent);
    avatars_publish(region);
}

static void on_retry(uv_timer_t *timer);

static void retry_later(struct receptions *receptions)
{
    if (!uv_is_active((uv_handle_t *)&receptions->retry_timer))
        uv_timer_start(&receptions->retry_timer, on_retry, CLAIM_RETRY_MS, 0);
}

/* A failed commit may have taken effect, so only a refusal ends the claim. One comes at the latest
 * when the source has withdrawn. */
static void finish_claim(struct letter *letter)
{
    struct reception *reception = (struct reception *)letter;
    struct region *region = reception->region;
    struct agent *agent = reception->agent;
    reception->is_queued = false;
    if (!agent) {
        give_up(reception);
    } else if (reception->succeeded) {
        arrive(reception);
    } else if (reception->error.kind == ERROR_NOT_FOUND) {
        stop_claiming(reception);
        children_hold(agent, 0);
        forwarding_discard(agent);
        region->observer.traveller_turned_away(agent);
    } else {
        if (!reception->has_failed_before)
            log_error("%s is waiting to enter %s: %s", agent->name, region->identity.name,
                      reception->error.text);
        reception->has_failed_before = true;
        retry_later(&region->receptions);
    }
}

static void submit(struct reception *reception)
{
    struct region *region = reception->region;
    reception->letter.deliver = finish_claim;
    reception->is_queued = grid_submit(region->grid, GRID_COMMITS, run_claim, reception);
    if (!reception->is_queued)
        retry_later(&region->receptions);
}

static void on_retry(uv_timer_t *timer)
{
    const struct region *region = timer->loop->data;
    struct reception *reception;
    LIST_FOREACH(reception, &region->receptions.claims, among_claims)
    {
        if (!reception->is_queued && !reception->succeeded)
            submit(reception);
    }
}

void receptions_claim(struct region *region, struct agent *agent)
{
    struct reception *reception = agent->reception;
    if (reception && reception->is_claiming)
        return;
    const char *refusal = reception ? entry_reason_to_refuse(region, agent) : NULL;
    if (refusal) {
        lludp_llsd *body = news_of(reception, refusal);
        post_send(grid_post(region->grid), reception->handover.from_region_id,
                  &(struct notice){NOTICE_HANDOVER, agent->actor.id, body});
        lludp_llsd_free(body);
    }
    if (!reception || refusal || !forwarding_hold(region, agent)) {
        region->observer.traveller_turned_away(agent);
        return;
    }
    children_hold(agent, LLUDP_NEVER);
    reception->is_claiming = true;
    LIST_INSERT_HEAD(&region->receptions.claims, reception, among_claims);
    region->receptions.claim_count++;
    submit(reception);
}

void receptions_abandon(struct agent *agent)
{
    struct reception *reception = agent->reception;
    if (!reception)
        return;
    agent->reception = NULL;
    reception->agent = NULL;
    if (!reception->is_claiming)
        destroy(reception);
    else if (!reception->is_queued)
        give_up(reception);
}
