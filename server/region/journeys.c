/* A journey has at most one question or job out at a time, and outlives its agent's interest in it
 * until that is back.
 *
 * From the packing on, the target may claim the avatar at any moment. Only the database can then
 * say that it has not, so every failure goes through a withdrawal, which is tried until it is
 * answered. */
#include "region/journeys.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "grid/handovers.h"
#include "grid/visits.h"
#include "region/agents.h"
#include "region/avatars.h"
#include "region/notices.h"
#include "region/packing.h"
#include "region/receptions.h"
#include "world/geometry.h"

enum { PACKING_RETRY_MS = 20, WITHDRAWAL_RETRY_MS = 500, LONGEST_COAST_MS = 1000 };

static const char CANCELLED[] = "The teleport was cancelled.";
static const char NOT_RUNNING[] = "That region is not running.";
static const char NO_ANSWER[] = "That region does not answer. Try again in a moment.";
static const char NOT_SAVED[] = "The database is not answering. Try again in a moment.";
static const char BUSY[] = "The region is busy. Try again in a moment.";
static const char NEVER_ARRIVED[] = "Your viewer did not reach that region in time.";

enum stage { STAGE_ASKING, STAGE_PACKING, STAGE_OFFERING, STAGE_SENT_ON, STAGE_WITHDRAWING };

struct journey {
    struct letter letter;
    LIST_ENTRY(journey) among_journeys;
    struct region *region;
    struct agent *agent; /* NULL once it is over */
    struct itinerary itinerary;
    struct carried_seat seat;
    struct handover handover;
    struct admission admission;
    enum stage stage;
    bool is_waiting; /* for the answer or a job */
    lludp_time_ms begun_ms, deadline_ms;
    lludp_time_ms step_due_ms, coast_ends_ms; /* LLUDP_NEVER for none */
    bool was_sent_on, is_told;
    char failure[ADMISSION_REFUSAL_SIZE]; /* empty for one that needs no word */
    const char *dismissal;

    struct buffer luggage; /* the rest are a job's while it runs */
    bool succeeded;
    enum handover_outcome outcome;
    struct error error;
};

static void on_due(uv_timer_t *timer);

static lludp_time_ms earlier(lludp_time_ms a, lludp_time_ms b)
{
    return a < b ? a : b;
}

static void schedule(struct journeys *journeys)
{
    lludp_time_ms due = LLUDP_NEVER;
    const struct journey *journey;
    LIST_FOREACH(journey, &journeys->list, among_journeys)
    {
        due = earlier(earlier(due, journey->deadline_ms),
                      earlier(journey->step_due_ms, journey->coast_ends_ms));
    }
    const lludp_time_ms now = clock_now_ms();
    if (due == LLUDP_NEVER)
        uv_timer_stop(&journeys->timer);
    else
        uv_timer_start(&journeys->timer, on_due, due > now ? due - now : 0, 0);
}

static void destroy(struct journey *journey)
{
    LIST_REMOVE(journey, among_journeys);
    buffer_free(&journey->luggage);
    free(journey);
}

/* Every event ends with this. */
static void rest(struct journey *journey)
{
    struct journeys *journeys = &journey->region->journeys;
    if (!journey->agent && !journey->is_waiting)
        destroy(journey);
    schedule(journeys);
}

static void end(struct journey *journey, bool has_left)
{
    journey->agent->journey = NULL;
    journey->agent = NULL;
    journey->deadline_ms = journey->step_due_ms = journey->coast_ends_ms = LLUDP_NEVER;
    if (journey->itinerary.end)
        journey->itinerary.end(journey->region, has_left, journey->itinerary.context);
}

static bool goes_across_unseated(const struct journey *journey)
{
    return journey->itinerary.way == TELEPORT_ACROSS_BORDER &&
           lludp_uuid_is_null(journey->seat.prim_id);
}

static void stop_coasting(struct journey *journey)
{
    const struct region_observer *observer = &journey->region->observer;
    if (journey->coast_ends_ms != LLUDP_NEVER)
        observer->avatar_changed(journey->agent, AVATAR_MOVED, observer->context);
    journey->coast_ends_ms = LLUDP_NEVER;
}

static void tell_failure(struct journey *journey)
{
    const struct region_observer *observer = &journey->region->observer;
    struct agent *agent = journey->agent;
    stop_coasting(journey);
    if (journey->dismissal)
        observer->agent_dismissed(agent, journey->dismissal);
    else if (!journey->is_told && *journey->failure &&
             (!goes_across_unseated(journey) ||
              border_walks_note_refusal(agent, journey->handover.to_region_id)))
        observer->journey_failed(agent, journey->itinerary.way, journey->failure,
                                 journey->was_sent_on, observer->context);
    journey->is_told = true;
}

static void stay(struct journey *journey)
{
    struct agent *agent = journey->agent;
    tell_failure(journey);
    packing_undo(agent);
    end(journey, false);
    forwarding_deliver(journey->region, agent);
    journey->region->observer.journey_over(agent, false, journey->region->observer.context);
}

static void depart(struct journey *journey)
{
    struct region *region = journey->region;
    struct agent *agent = journey->agent;
    forwarding_send_on(region, agent, journey->handover.to_region_id);
    packing_part_with(region, agent);
    agents_become_child(region, agent, journey->handover.to_region_id);
    end(journey, true);
    region->observer.journey_over(agent, true, region->observer.context);
}

static bool write_step(struct db *db, void *context, struct error *error)
{
    struct journey *journey = context;
    if (journey->luggage.size == 0)
        return handovers_withdraw(db, &journey->handover, &journey->outcome, error);
    /* The next region would save attachments that may differ from their items. */
    return regions_check_certainty(&journey->region->hold, error) &&
           handovers_offer(db, &journey->handover, buffer_bytes(&journey->luggage), error);
}

static void run_step(struct db *db, void *context)
{
    struct journey *journey = context;
    journey->succeeded = db_transaction(db, write_step, journey, &journey->error);
    buffer_free(&journey->luggage);
    mailbox_reply(&journey->region->mailbox, &journey->letter);
}

static bool submit(struct journey *journey, void (*finish)(struct letter *letter))
{
    journey->letter.deliver = finish;
    journey->is_waiting = grid_submit(journey->region->grid, GRID_COMMITS, run_step, journey);
    return journey->is_waiting;
}

static void finish_withdrawal(struct letter *letter)
{
    struct journey *journey = (struct journey *)letter;
    journey->is_waiting = false;
    if (journey->agent && !journey->succeeded) {
        journey->step_due_ms = clock_now_ms() + WITHDRAWAL_RETRY_MS;
    } else if (journey->agent && journey->outcome == HANDOVER_LEFT) {
        depart(journey);
    } else if (journey->agent) {
        if (journey->outcome == HANDOVER_SESSION_ENDED)
            journey->dismissal = "Your session has ended.";
        stay(journey);
    }
    rest(journey);
}

static void withdraw(struct journey *journey)
{
    journey->stage = STAGE_WITHDRAWING;
    journey->deadline_ms = LLUDP_NEVER;
    if (!journey->is_waiting && !submit(journey, finish_withdrawal))
        journey->step_due_ms = clock_now_ms() + WITHDRAWAL_RETRY_MS;
}

/* A viewer that has not been sent on need not wait for the withdrawal. */
static void fail(struct journey *journey, const char *reason)
{
    if (journey->stage == STAGE_WITHDRAWING)
        return;
    text_copy(journey->failure, sizeof journey->failure, reason);
    if (journey->stage < STAGE_OFFERING) {
        stay(journey);
        return;
    }
    if (!journey->was_sent_on)
        tell_failure(journey);
    withdraw(journey);
}

static void send_on(struct journey *journey)
{
    struct region *region = journey->region;
    journey->stage = STAGE_SENT_ON;
    journey->deadline_ms = clock_now_ms() + region->journeys.timeout_ms;
    journey->was_sent_on =
        region->observer.journey_ready(journey->agent, journey->itinerary.way, &journey->admission);
    if (!journey->was_sent_on)
        fail(journey, "Your viewer is not listening for events.");
}

static void finish_offer(struct letter *letter)
{
    struct journey *journey = (struct journey *)letter;
    journey->is_waiting = false;
    if (!journey->succeeded)
        log_error("an avatar cannot leave %s: %s", journey->region->identity.name,
                  journey->error.text);
    if (journey->stage == STAGE_WITHDRAWING)
        withdraw(journey);
    else if (journey->agent && journey->succeeded)
        send_on(journey);
    else if (journey->agent)
        fail(journey, journey->error.kind == ERROR_FAILED ? NOT_SAVED : BUSY);
    rest(journey);
}

static struct momentum momentum_of(const struct journey *journey)
{
    const struct body *body = &journey->agent->avatar.body;
    struct momentum momentum = body_momentum(body);
    if (!goes_across_unseated(journey))
        return body_momentum_at(body, journey->admission.position, journey->admission.look_at);
    momentum.position =
        from_glm(glms_vec3_sub(to_glm(momentum.position), to_glm(journey->itinerary.offset)));
    return momentum;
}

/* A seat can cross again at once. A viewer that has not settled here could then take the next
 * region's arrival before this one's. */
static bool is_ready_to_pack(const struct journey *journey)
{
    const struct region *region = journey->region;
    return packing_is_possible(region, journey->agent) &&
           (journey->itinerary.way != TELEPORT_ACROSS_BORDER ||
            region->observer.viewing_of(journey->agent).has_settled);
}

static void pack(struct journey *journey)
{
    struct agent *agent = journey->agent;
    const lludp_time_ms now = clock_now_ms();
    const lludp_time_ms ready_ms = journey->begun_ms + journey->itinerary.delay_ms;
    if (now < ready_ms || !is_ready_to_pack(journey)) {
        journey->step_due_ms = now < ready_ms ? ready_ms : now + PACKING_RETRY_MS;
        return;
    }
    if (goes_across_unseated(journey) && !body_presses_edge(&agent->avatar.body)) {
        fail(journey, "");
        return;
    }
    packing_pack(journey->region, agent, momentum_of(journey), journey->seat, &journey->luggage);
    if (!journey->luggage.failed && submit(journey, finish_offer))
        journey->stage = STAGE_OFFERING;
    else
        fail(journey, BUSY);
}

static void take_answer(struct region *region, enum post_outcome outcome, const lludp_llsd *answer,
                        void *context)
{
    struct journey *journey = context;
    journey->is_waiting = false;
    journey->admission = admission_read(outcome, answer);
    if (journey->agent && journey->admission.is_granted) {
        journey->stage = STAGE_PACKING;
        region->observer.journey_admitted(journey->agent, journey->itinerary.way);
        pack(journey);
    } else if (journey->agent && outcome == POST_ANSWERED) {
        fail(journey, journey->admission.refusal);
    } else if (journey->agent) {
        fail(journey, outcome == POST_UNDELIVERED ? NOT_RUNNING : NO_ANSWER);
    }
    rest(journey);
}

static void heed_time(struct journey *journey, lludp_time_ms now)
{
    static const char *const DELAYS[] = {[STAGE_ASKING] = NO_ANSWER,
                                         [STAGE_PACKING] = BUSY,
                                         [STAGE_OFFERING] = NOT_SAVED,
                                         [STAGE_SENT_ON] = NEVER_ARRIVED,
                                         [STAGE_WITHDRAWING] = ""};
    if (now >= journey->coast_ends_ms)
        stop_coasting(journey);
    if (now >= journey->deadline_ms) {
        fail(journey, DELAYS[journey->stage]);
    } else if (now >= journey->step_due_ms) {
        journey->step_due_ms = LLUDP_NEVER;
        (journey->stage == STAGE_PACKING ? pack : withdraw)(journey);
    }
}

static void on_due(uv_timer_t *timer)
{
    struct region *region = timer->loop->data;
    for (struct journey *next = LIST_FIRST(&region->journeys.list); next;) {
        struct journey *journey = next;
        next = LIST_NEXT(journey, among_journeys);
        heed_time(journey, clock_now_ms());
        if (!journey->agent && !journey->is_waiting)
            destroy(journey);
    }
    schedule(&region->journeys);
}

static bool ask(struct journey *journey)
{
    struct region *region = journey->region;
    const struct itinerary *itinerary = &journey->itinerary;
    struct post_question question =
        receptions_question(journey->agent, &journey->handover, itinerary);
    question.timeout_ms = region->journeys.timeout_ms;
    return notices_ask(region, itinerary->place.region_id, &question, take_answer, journey);
}

bool journeys_are_possible(const struct agent *agent, struct error *error)
{
    return !agent->journey ||
           error_set_kind(error, ERROR_REFUSED, "you are on your way somewhere already");
}

bool journeys_begin(struct region *region, struct agent *agent, const struct itinerary *itinerary,
                    struct error *error)
{
    if (!journeys_are_possible(agent, error))
        return false;
    struct journey *journey = malloc(sizeof *journey);
    if (!journey)
        return error_no_memory(error);
    const lludp_time_ms now = clock_now_ms();
    *journey = (struct journey){
        .region = region,
        .agent = agent,
        .itinerary = *itinerary,
        .handover = {agent->actor.id, agent->session.session_id, random_uuid(), region->identity.id,
                     itinerary->place.region_id},
        .is_waiting = true,
        .begun_ms = now,
        .deadline_ms = now + region->journeys.timeout_ms,
        .step_due_ms = LLUDP_NEVER,
        .coast_ends_ms =
            itinerary->way == TELEPORT_ACROSS_BORDER ? now + LONGEST_COAST_MS : LLUDP_NEVER,
    };
    if (!forwarding_hold(region, agent) || !ask(journey)) {
        forwarding_discard(agent);
        free(journey);
        return error_no_memory(error);
    }
    agent->journey = journey;
    LIST_INSERT_HEAD(&region->journeys.list, journey, among_journeys);
    region->observer.journey_begun(agent, itinerary->way);
    schedule(&region->journeys);
    return true;
}

bool journeys_ride(struct region *region, struct agent *agent, lludp_uuid region_id,
                   lludp_vec3 position, journey_end *on_end, void *context)
{
    const struct seat *seat = &agent->avatar.seat;
    const struct itinerary itinerary = {
        .way = TELEPORT_ACROSS_BORDER,
        .place = {region_id, position, body_facing(&agent->avatar.body)},
        .end = on_end,
        .context = context,
    };
    struct error error;
    if (!journeys_begin(region, agent, &itinerary, &error))
        return false;
    agent->journey->seat = (struct carried_seat){seat->prim->id, seat->is_on_target,
                                                 seat->position_on_prim, seat->rotation_on_prim};
    return true;
}

void journeys_cancel(struct agent *agent)
{
    struct journey *journey = agent->journey;
    if (!journey || journey->dismissal || journey->itinerary.way == TELEPORT_ACROSS_BORDER)
        return;
    fail(journey, CANCELLED);
    rest(journey);
}

void journeys_insist(struct agent *agent, const char *reason)
{
    if (agent->journey)
        agent->journey->dismissal = reason;
}

bool journeys_is_coasting(const struct agent *agent)
{
    return agent->journey && agent->journey->coast_ends_ms != LLUDP_NEVER;
}

/* The end of the visit is what defeats a later claim. The withdrawal only tidies up. */
void journeys_abandon(struct agent *agent)
{
    struct journey *journey = agent->journey;
    if (!journey)
        return;
    packing_undo(agent);
    if (journey->stage >= STAGE_OFFERING)
        withdraw(journey);
    end(journey, false);
    rest(journey);
}

static bool post_logout(struct db *db, void *context, struct error *error)
{
    const struct handover *whose = context;
    return visits_post_end(db, whose->account_id, whose->session_id, "You have logged out.", error);
}

static void commit_logout(struct db *db, void *whose)
{
    struct error error;
    if (!db_transaction(db, post_logout, whose, &error))
        log_warning("an avatar may stay until its viewer is missed: %s", error.text);
    free(whose);
}

void journeys_log_out(struct region *region, const struct agent *agent)
{
    struct handover *whose = agent->child || agent->is_packed ? malloc(sizeof *whose) : NULL;
    if (!whose)
        return;
    *whose =
        (struct handover){.account_id = agent->actor.id, .session_id = agent->session.session_id};
    if (!grid_submit(region->grid, GRID_COMMITS, commit_logout, whose))
        free(whose);
}

void journeys_take_notice(struct region *region, struct agent *recipient,
                          const struct notice *notice)
{
    (void)region;
    struct journey *journey = recipient ? recipient->journey : NULL;
    const lludp_uuid token = lludp_llsd_as_uuid(lludp_llsd_get(notice->body, "token"));
    if (!journey || !lludp_uuid_equal(journey->handover.token, token))
        return;
    const char *refusal = lludp_llsd_as_string(lludp_llsd_get(notice->body, "refusal"));
    if (*refusal)
        fail(journey, refusal);
    else
        depart(journey);
    rest(journey);
}
