/* What has gone is shown here for a moment longer. A viewer that hears first from the target moves
 * the object that it has, and ignores the kill; one that hears the kill first must build it anew,
 * and loses its selection and its seat. */
#include "region/convoys.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "db/doubt.h"
#include "region/agents.h"
#include "region/convoy_rows.h"
#include "region/journeys.h"
#include "region/notices.h"
#include "region/objects.h"
#include "region/storage.h"
#include "world/checks.h"
#include "world/transform.h"

enum { LINGER_MS = 150, CAUSE_SIZE = 256 };

struct member_object {
    struct object *original; /* NULL once it has been released */
    struct object_offer offer;
    bool has_gone;
};

struct convoy {
    struct appointment next; /* step, which may also follow a job */
    struct region *region;
    TAILQ_ENTRY(convoy) among_convoys;
    lludp_uuid id, target_id;
    char target_name[REGIONS_NAME_SIZE];
    struct convoy_sender sender;
    struct member_object *members;
    size_t count, parts;

    bool is_closed;         /* to further objects */
    uint32_t rider_count;   /* who are still being handed over */
    bool succeeded;         /* the last job */
    char cause[CAUSE_SIZE]; /* why some may stay */
};

static void go_on_after(struct convoy *convoy, void (*step)(struct letter *), unsigned delay_ms)
{
    agenda_add(&convoy->region->convoys.agenda, &convoy->next, step, delay_ms);
}

static bool submit(struct convoy *convoy, grid_job *job, void (*finish)(struct letter *))
{
    convoy->next.letter.deliver = finish;
    return grid_submit(convoy->region->grid, GRID_COMMITS, job, convoy);
}

static void discard(struct convoy *convoy)
{
    struct convoys *convoys = &convoy->region->convoys;
    TAILQ_REMOVE(&convoys->under_way, convoy, among_convoys);
    convoys->count--;
    for (size_t i = 0; i < convoy->count; i++)
        object_destroy(convoy->members[i].offer.object);
    free(convoy->members);
    free(convoy);
}

void convoys_tell_refusal(const struct region *region, struct agent *agent, const char *target_name,
                          const char *cause)
{
    char text[ERROR_TEXT_SIZE + 2 * REGIONS_NAME_SIZE];
    snprintf(text, sizeof text, "Cannot move that into %s: %s.", target_name, cause);
    region->observer.agent_told(agent, text);
}

static void set_in_transit(const struct region *region, struct object *object, bool is_in_transit)
{
    object->is_in_transit = is_in_transit;
    region->observer.prim_changed(object_root(object), 0, region->observer.context);
}

/* The mover's viewer shows it across the border, until it gets new CRCs. */
static void release(struct region *region, struct member_object *member)
{
    struct object *object = member->original;
    const struct impetus *impetus = &member->offer.passage.impetus;
    struct error ignored;
    member->original = NULL;
    objects_finish_removing(region, object, false);
    set_in_transit(region, object, false);
    if (impetus_meets_edge(impetus)) {
        changes_mark(region, object_root(object), LLUDP_CHANGED_DESCRIPTION);
        dynamics_launch(region->physics.dynamics, object, impetus, CONVOY_REFUSED_BAR_MS);
    } else if (changes_have_crcs_for(region, object, &ignored)) {
        for (size_t i = 0; i < object->prim_count; i++)
            changes_show(region, object->prims[i], LLUDP_CHANGED_DESCRIPTION);
    }
}

/* Gives how many have gone. */
static size_t release_those_that_stay(struct convoy *convoy)
{
    struct region *region = convoy->region;
    size_t gone_count = 0;
    for (size_t i = 0; i < convoy->count; i++) {
        if (convoy->members[i].has_gone)
            gone_count++;
        else
            release(region, &convoy->members[i]);
    }
    struct agent *mover = agents_find_viewer_of(region, convoy->sender.id);
    if (gone_count < convoy->count && convoy->sender.is_mover && mover)
        convoys_tell_refusal(region, mover, convoy->target_name, convoy->cause);
    return gone_count;
}

static void conclude(struct letter *letter)
{
    struct convoy *convoy = (struct convoy *)letter;
    struct region *region = convoy->region;
    for (size_t i = 0; i < convoy->count; i++) {
        if (convoy->members[i].original)
            objects_finish_removing(region, convoy->members[i].original, true);
    }
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "convoy_id", lludp_llsd_uuid(convoy->id));
    post_send(grid_post(region->grid), convoy->target_id,
              &(struct notice){.kind = NOTICE_CONVOY_OVER, .body = body});
    lludp_llsd_free(body);
    discard(convoy);
}

static void end_ride(struct region *region, bool has_left, void *context)
{
    (void)region;
    (void)has_left;
    struct convoy *convoy = context;
    if (--convoy->rider_count == 0)
        go_on_after(convoy, conclude, LINGER_MS);
}

/* Whoever is not let in is stood up here when the object is removed. */
static void send_riders(struct convoy *convoy, const struct member_object *member)
{
    struct region *region = convoy->region;
    const struct pose change =
        pose_within(object_pose(member->offer.object), pose_inverse(object_pose(member->original)));
    struct avatar *sitter;
    TAILQ_FOREACH(sitter, &region->crowd.sitters, among_sitters)
    {
        if (sitter->seat.prim->object != member->original)
            continue;
        const lludp_motion *motion = &sitter->body.motion;
        const struct pose there = pose_within(change, pose_of(motion->position, motion->rotation));
        convoy->rider_count += journeys_ride(region, (struct agent *)sitter, convoy->target_id,
                                             from_glm(there.position), end_ride, convoy);
    }
}

static bool write_settlement(struct db *db, void *context, struct error *error)
{
    struct convoy *convoy = context;
    const lludp_uuid region_id = convoy->region->identity.id;
    bool is_written = convoy_rows_withdraw(db, convoy->id, error), has_any_gone = false;
    for (size_t i = 0; is_written && i < convoy->count; i++) {
        struct member_object *member = &convoy->members[i];
        bool is_here;
        is_written =
            convoy_rows_find(db, region_id, object_root(member->offer.object)->id, &is_here, error);
        member->has_gone = !is_here;
        has_any_gone |= member->has_gone;
    }
    return is_written && (!has_any_gone || storage_raise_revision(db, region_id, error));
}

static void run_settlement(struct db *db, void *context)
{
    struct convoy *convoy = context;
    struct error error;
    convoy->succeeded = db_transaction(db, write_settlement, convoy, &error);
    mailbox_reply(&convoy->region->mailbox, &convoy->next.letter);
}

static void settle(struct letter *letter);

/* Until the database answers, nobody here knows whose the objects are. */
static void finish_settlement(struct letter *letter)
{
    struct convoy *convoy = (struct convoy *)letter;
    if (!convoy->succeeded || convoy->region->convoys.is_stopped) {
        go_on_after(convoy, settle, CONVOY_RETRY_MS);
        return;
    }
    if (release_those_that_stay(convoy) == 0) {
        discard(convoy);
        return;
    }
    for (size_t i = 0; i < convoy->count; i++) {
        if (convoy->members[i].has_gone)
            send_riders(convoy, &convoy->members[i]);
    }
    if (convoy->rider_count == 0)
        go_on_after(convoy, conclude, LINGER_MS);
}

static void settle(struct letter *letter)
{
    struct convoy *convoy = (struct convoy *)letter;
    if (!submit(convoy, run_settlement, finish_settlement))
        go_on_after(convoy, settle, CONVOY_RETRY_MS);
}

static void take_answer(struct region *region, enum post_outcome outcome, const lludp_llsd *answer,
                        void *context)
{
    (void)region;
    struct convoy *convoy = context;
    const char *refusal = lludp_llsd_as_string(lludp_llsd_get(answer, "refusal"));
    text_copy(convoy->cause, sizeof convoy->cause,
              outcome == POST_ANSWERED && *refusal ? refusal : "that region does not answer");
    go_on_after(convoy, settle, 0);
}

static void ask_target(struct convoy *convoy)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "convoy_id", lludp_llsd_uuid(convoy->id));
    lludp_llsd_set(body, "sender_id", lludp_llsd_uuid(convoy->sender.id));
    lludp_llsd_set(body, "god_level", lludp_llsd_integer(convoy->sender.god_level));
    lludp_llsd_set(body, "is_mover", lludp_llsd_boolean(convoy->sender.is_mover));
    const struct post_question question = {
        .kind = NOTICE_CONVOY, .body = body, .timeout_ms = convoy->region->journeys.timeout_ms};
    if (!notices_ask(convoy->region, convoy->target_id, &question, take_answer, convoy))
        take_answer(convoy->region, POST_UNDELIVERED, NULL, convoy);
}

static bool write_offers(struct db *db, void *context, struct error *error)
{
    const struct convoy *convoy = context;
    bool is_written = true;
    for (size_t i = 0; is_written && i < convoy->count; i++)
        is_written = convoy_rows_offer(db, &convoy->region->hold, convoy->id,
                                       &convoy->members[i].offer, error);
    return is_written;
}

static void run_offers(struct db *db, void *context)
{
    struct convoy *convoy = context;
    struct error error;
    convoy->succeeded = db_repeatable_transaction(db, write_offers, convoy, &error);
    if (!convoy->succeeded) {
        log_error("%zu objects cannot cross into %s: %s", convoy->count, convoy->target_name,
                  error.text);
        text_copy(convoy->cause, sizeof convoy->cause, error_storage_cause(&error));
    }
    mailbox_reply(&convoy->region->mailbox, &convoy->next.letter);
}

/* After a failure the target is not told of the offers, so it matters not whether they exist. */
static void finish_offers(struct letter *letter)
{
    struct convoy *convoy = (struct convoy *)letter;
    if (convoy->region->convoys.is_stopped)
        return;
    if (convoy->succeeded) {
        ask_target(convoy);
        return;
    }
    release_those_that_stay(convoy);
    discard(convoy);
}

static void offer(struct letter *letter)
{
    struct convoy *convoy = (struct convoy *)letter;
    convoy->is_closed = true;
    if (!submit(convoy, run_offers, finish_offers))
        go_on_after(convoy, offer, CONVOY_RETRY_MS);
}

static bool can_join(const struct convoy *convoy, lludp_uuid target_id, struct convoy_sender sender,
                     size_t parts)
{
    return !convoy->is_closed && lludp_uuid_equal(convoy->target_id, target_id) &&
           lludp_uuid_equal(convoy->sender.id, sender.id) &&
           convoy->sender.god_level == sender.god_level &&
           convoy->sender.is_mover == sender.is_mover && convoy->count < CONVOY_MAX_OBJECTS &&
           convoy->parts + parts <= CONVOY_MAX_PARTS;
}

/* NULL if there are too many. A selection comes in several datagrams, so a mover's waits a little.
 */
static struct convoy *convoy_for(struct region *region, const struct neighbour *target,
                                 struct convoy_sender sender, size_t parts)
{
    enum { GATHERING_MS = 10 };
    struct convoys *convoys = &region->convoys;
    struct convoy *convoy;
    TAILQ_FOREACH(convoy, &convoys->under_way, among_convoys)
    {
        if (can_join(convoy, target->id, sender, parts))
            return convoy;
    }
    convoy = convoys->count < CONVOYS_MAX_UNDER_WAY ? malloc(sizeof *convoy) : NULL;
    if (!convoy)
        return NULL;
    *convoy = (struct convoy){
        .region = region, .id = random_uuid(), .target_id = target->id, .sender = sender};
    text_copy(convoy->target_name, sizeof convoy->target_name, target->name);
    TAILQ_INSERT_TAIL(&convoys->under_way, convoy, among_convoys);
    convoys->count++;
    go_on_after(convoy, offer, sender.is_mover ? GATHERING_MS : 0);
    return convoy;
}

static const struct neighbour *find_target(const struct region *region, lludp_vec3 position)
{
    const struct neighbour *neighbour = neighbourhood_find_at(region, position);
    return neighbour && neighbour->is_running &&
                   number_is_within(position.z, WORLD_MIN_HEIGHT_M, WORLD_MAX_HEIGHT_M)
               ? neighbour
               : NULL;
}

bool convoys_can_reach(const struct region *region, lludp_vec3 position)
{
    return find_target(region, position) != NULL;
}

/* NULL on failure. The place is clamped because the subtraction rounds. */
static struct object *copy_for(const struct region *region, const struct neighbour *target,
                               const struct object *object, const struct transform *transform,
                               struct error *error)
{
    struct object *copy = object_copy(object, error);
    if (!copy)
        return NULL;
    arranging_apply(object_root(copy), transform);
    lludp_vec3 *at = &object_root(copy)->position;
    const lludp_vec3 corner = neighbourhood_offset(region, target);
    const float last_m = nextafterf((float)target->size_m, 0);
    at->x = number_clamp(at->x - corner.x, 0, last_m);
    at->y = number_clamp(at->y - corner.y, 0, last_m);
    return copy;
}

static void complete_passage(struct region *region, const struct object *object,
                             struct object_passage *passage)
{
    const lludp_time_ms now = clock_now_ms();
    crowd_mark_seats(&region->crowd, true);
    passage->has_riders = object->is_seat;
    crowd_mark_seats(&region->crowd, false);
    passage->folder_id = object->folder_id;
    passage->life_ms = object->expires_ms > now ? (uint32_t)(object->expires_ms - now) : 0;
}

bool convoys_send(struct region *region, struct convoy_sender sender, struct object *object,
                  const struct transform *transform, struct object_passage passage,
                  struct error *error)
{
    const struct neighbour *target = find_target(region, transform->position);
    if (!target)
        return error_set_kind(error, ERROR_REFUSED, "that is outside the region");
    if (!changes_are_possible(region, object_root(object), error))
        return false;
    const size_t parts = object->prim_count + object_item_count(object);
    struct convoy *convoy = allowance_spend(&region->convoys.allowance, CONVOYS_BURST_OBJECTS,
                                            CONVOYS_OBJECTS_PER_S, clock_now_ms())
                                ? convoy_for(region, target, sender, parts)
                                : NULL;
    if (!convoy)
        return error_set_kind(error, ERROR_REFUSED, "too much is crossing the border; try again");
    struct member_object *members = array_extend(convoy->members, convoy->count, sizeof *members);
    if (!members)
        return error_no_memory(error);
    convoy->members = members;
    struct object *copy = copy_for(region, target, object, transform, error);
    if (!copy)
        return false;
    complete_passage(region, object, &passage);
    members[convoy->count++] = (struct member_object){object, {copy, passage}, false};
    convoy->parts += parts;
    set_in_transit(region, object, true);
    return objects_begin_removing(object, error);
}

void convoys_init(struct convoys *convoys, uv_loop_t *loop)
{
    TAILQ_INIT(&convoys->under_way);
    agenda_init(&convoys->agenda, loop);
}

/* An offer that is open stays so. If it is taken, the last save finds no row to update. */
void convoys_stop(struct region *region)
{
    region->convoys.is_stopped = true;
    const struct convoy *convoy;
    TAILQ_FOREACH(convoy, &region->convoys.under_way, among_convoys)
    {
        for (size_t i = 0; i < convoy->count; i++) {
            const struct member_object *member = &convoy->members[i];
            if (member->original && impetus_meets_edge(&member->offer.passage.impetus))
                changes_mark(region, object_root(member->original), LLUDP_CHANGED_DESCRIPTION);
        }
    }
}

void convoys_close(struct region *region)
{
    for (struct convoy *convoy = TAILQ_FIRST(&region->convoys.under_way), *next; convoy;
         convoy = next) {
        next = TAILQ_NEXT(convoy, among_convoys);
        discard(convoy);
    }
}
