/* A viewer knows an object by its full id, and gives it to whichever region described it last. So a
 * late update from the source takes it back there, and the source's kill then removes it for good.
 * Describing it again, once the source has sent its last, repairs that. */
#include "region/convoy_arrivals.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "db/doubt.h"
#include "region/convoy_rows.h"
#include "region/objects.h"
#include "region/storage.h"
#include "region/temporaries.h"
#include "world/checks.h"
#include "world/land_rights.h"

enum {
    LAST_KILL_MS = 1000, /* from the end of a convoy, until viewers have had the source's kills */
    OVER_TIMEOUTS = 3,   /* of a hand-over: one for the convoy, and two for its riders */
};
enum { WAIT_MS = 50, REFUSAL_SIZE = 256, FASTEST_M_OR_RAD_PER_S = 1000 };

#define BUSY_REFUSAL "that region is too busy; try again"

enum stage { STAGE_JUDGING, STAGE_TAKING, STAGE_SHOWN, STAGE_OVER };

struct convoy_arrival {
    struct appointment next; /* step, which may also follow a job */
    struct region *region;
    TAILQ_ENTRY(convoy_arrival) among_arrivals;
    lludp_uuid id;
    struct post_return asker;
    struct actor sender;
    struct standing standing;
    bool is_mover;

    /* The objects are the arrival's until they have been judged, and then the world's. */
    struct object_offer offers[CONVOY_MAX_OBJECTS];
    bool is_taken[CONVOY_MAX_OBJECTS];
    uint32_t root_local_ids[CONVOY_MAX_OBJECTS]; /* once shown */
    size_t count;

    enum stage stage;
    lludp_time_ms asked_ms;
    bool succeeded; /* the last job */
    bool is_over;
    char refusal[REFUSAL_SIZE];
};

static void go_on_after(struct convoy_arrival *arrival, void (*step)(struct letter *),
                        unsigned delay_ms)
{
    agenda_add(&arrival->region->convoy_arrivals.agenda, &arrival->next, step, delay_ms);
}

static void discard(struct convoy_arrival *arrival)
{
    struct convoy_arrivals *arrivals = &arrival->region->convoy_arrivals;
    TAILQ_REMOVE(&arrivals->open, arrival, among_arrivals);
    arrivals->count--;
    for (size_t i = 0; arrival->stage == STAGE_JUDGING && i < arrival->count; i++)
        object_destroy(arrival->offers[i].object);
    standing_free(&arrival->standing);
    free(arrival);
}

static void answer(const struct region *region, const struct post_return *asker,
                   const char *refusal)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "refusal", lludp_llsd_string(refusal));
    post_answer(grid_post(region->grid), asker, body);
}

static void refuse_all(struct convoy_arrival *arrival, const char *refusal)
{
    answer(arrival->region, &arrival->asker, refusal);
    discard(arrival);
}

static void launch(struct region *region, const struct object *object, struct impetus impetus)
{
    if (!impetus_meets_edge(&impetus))
        return;
    for (int axis = 0; axis < 2; axis++)
        impetus.edges[axis] = (int8_t)-impetus.edges[axis];
    dynamics_launch(region->physics.dynamics, object, &impetus, CONVOY_RETURN_BAR_MS);
}

static void show_again(struct region *region, struct object *object)
{
    struct error ignored;
    if (object->is_reserved || !changes_have_crcs_for(region, object, &ignored))
        return;
    const uint32_t edition = dynamics_edition_of(object);
    for (size_t i = 0; i < object->prim_count; i++)
        changes_show(region, object->prims[i], LLUDP_CHANGED_DESCRIPTION);
    dynamics_keep_going(region->physics.dynamics, object, edition);
}

static struct object *find_shown(const struct convoy_arrival *arrival, size_t index)
{
    const struct prim *root =
        world_find_prim(arrival->region->world, arrival->root_local_ids[index]);
    return root ? root->object : NULL;
}

static void show_all_again(struct letter *letter)
{
    struct convoy_arrival *arrival = (struct convoy_arrival *)letter;
    for (size_t i = 0; i < arrival->count; i++) {
        struct object *object = find_shown(arrival, i);
        if (object)
            show_again(arrival->region, object);
    }
    discard(arrival);
}

static void conclude(struct letter *letter)
{
    struct convoy_arrival *arrival = (struct convoy_arrival *)letter;
    for (size_t i = 0; i < arrival->count; i++) {
        const struct object_passage *passage = &arrival->offers[i].passage;
        struct object *object = find_shown(arrival, i);
        if (object && passage->has_riders) {
            object->is_reserved = false;
            launch(arrival->region, object, passage->impetus);
        }
    }
    arrival->stage = STAGE_OVER;
    go_on_after(arrival, show_all_again, LAST_KILL_MS);
}

static void show(struct region *region, const struct object_offer *offer)
{
    struct object *object = offer->object;
    object->folder_id = offer->passage.folder_id;
    temporaries_resume(region, object, offer->passage.life_ms);
    objects_finish_adding(region, object, true);
    object->is_reserved = offer->passage.has_riders;
    if (!offer->passage.has_riders)
        launch(region, object, offer->passage.impetus);
}

static bool write_taking(struct db *db, void *context, struct error *error)
{
    struct convoy_arrival *arrival = context;
    const struct region_hold *hold = &arrival->region->hold;
    bool is_written = true, has_taken_any = false;
    for (size_t i = 0; is_written && i < arrival->count; i++) {
        is_written = convoy_rows_take(db, hold, arrival->id, arrival->offers[i].object,
                                      &arrival->is_taken[i], error);
        has_taken_any |= arrival->is_taken[i];
    }
    return is_written && (!has_taken_any || storage_raise_revision(db, hold->region_id, error));
}

static void run_taking(struct db *db, void *context)
{
    struct convoy_arrival *arrival = context;
    struct error error;
    const bool had_succeeded = arrival->succeeded;
    arrival->succeeded = db_repeatable_transaction(db, write_taking, arrival, &error);
    if (had_succeeded && !arrival->succeeded)
        log_error("cannot take %zu objects from a neighbour: %s; trying again", arrival->count,
                  error.text);
    mailbox_reply(&arrival->region->mailbox, &arrival->next.letter);
}

static void take(struct letter *letter);

/* A commit that seems to have failed may have happened, so only another try can tell. */
static void finish_taking(struct letter *letter)
{
    struct convoy_arrival *arrival = (struct convoy_arrival *)letter;
    struct region *region = arrival->region;
    if (!arrival->succeeded) {
        go_on_after(arrival, take, CONVOY_RETRY_MS);
        return;
    }
    bool has_taken_any = false;
    for (size_t i = 0; i < arrival->count; i++) {
        if (arrival->is_taken[i]) {
            arrival->root_local_ids[i] = object_root(arrival->offers[i].object)->local_id;
            show(region, &arrival->offers[i]);
            has_taken_any = true;
        } else {
            objects_finish_adding(region, arrival->offers[i].object, false);
        }
    }
    answer(region, &arrival->asker, arrival->refusal);
    arrival->stage = STAGE_SHOWN;
    go_on_after(arrival, conclude,
                has_taken_any && !arrival->is_over ? OVER_TIMEOUTS * region->journeys.timeout_ms
                                                   : 0);
}

static void take(struct letter *letter)
{
    struct convoy_arrival *arrival = (struct convoy_arrival *)letter;
    arrival->stage = STAGE_TAKING;
    arrival->next.letter.deliver = finish_taking;
    if (!grid_submit(arrival->region->grid, GRID_COMMITS, run_taking, arrival))
        go_on_after(arrival, take, CONVOY_RETRY_MS);
}

static bool impetus_is_sound(const struct impetus *impetus)
{
    return vector_is_within(impetus->velocity, -FASTEST_M_OR_RAD_PER_S, FASTEST_M_OR_RAD_PER_S) &&
           vector_is_within(impetus->spin_rad_per_s, -FASTEST_M_OR_RAD_PER_S,
                            FASTEST_M_OR_RAD_PER_S) &&
           vector_is_within(impetus->grip_offset, -2 * WORLD_MAX_HEIGHT_M, 2 * WORLD_MAX_HEIGHT_M);
}

static bool rules_admit(const struct convoy_arrival *arrival, const struct object_offer *offer,
                        struct error *error)
{
    const struct region *region = arrival->region;
    const struct world *world = region->world;
    const struct actor *sender = &arrival->sender;
    const lludp_vec3 at = object_root(offer->object)->position;
    if (!world_contains(world, at) || !impetus_is_sound(&offer->passage.impetus))
        return error_set_kind(error, ERROR_REFUSED, "that is no place in the region");
    if (!actor_rules_estate(sender) && estate_reason_to_exclude(&region->estate, sender))
        return error_set_kind(error, ERROR_REFUSED, "its estate is closed to you");
    if (land_entry_at(world, at, sender) == LAND_BANNED)
        return land_may_enter(world, at, sender, error);
    if (offer->passage.is_new)
        return land_may_build(land_parcel_at(&world->land, at.x, at.y), sender, error);
    return land_admits_object(world, offer->object, at, arrival->is_mover ? sender : NULL, error);
}

/* A viewer that finds a prim's local id unchanged does not note that it is another region's now. */
static bool renumber(struct region *region, const struct object *object, struct error *error)
{
    bool is_numbered = true;
    for (size_t i = 0; is_numbered && i < object->prim_count; i++) {
        struct prim *prim = object->prims[i];
        const uint32_t local_id = world_draw_local_id(region->world);
        prim->local_id = local_id == prim->local_id ? world_draw_local_id(region->world) : local_id;
        prim->crc = world_draw_crc(region->world);
        is_numbered = prim->local_id != 0 && prim->crc != 0;
    }
    upkeep_renew_id_limits(region);
    return is_numbered || error_set_kind(error, ERROR_BUSY, "the region is short of ids");
}

/* Whether one is coming back so soon that this region still shows it leaving. */
static bool meets_itself(const struct convoy_arrival *arrival)
{
    for (size_t i = 0; i < arrival->count; i++) {
        const struct prim *twin = world_find_prim_by_id(arrival->region->world,
                                                        object_root(arrival->offers[i].object)->id);
        if (twin && twin->object->is_leaving)
            return true;
    }
    return false;
}

static void judge(struct letter *letter)
{
    struct convoy_arrival *arrival = (struct convoy_arrival *)letter;
    struct region *region = arrival->region;
    if (meets_itself(arrival) && clock_now_ms() - arrival->asked_ms < region->journeys.timeout_ms) {
        go_on_after(arrival, judge, WAIT_MS);
        return;
    }
    arrival->sender.owns_estate = estate_is_owned_by(&region->estate, arrival->sender.id);
    arrival->sender.manages_estate = estate_is_managed_by(&region->estate, arrival->sender.id);
    standing_lend(&arrival->standing, &arrival->sender);
    size_t admitted = 0;
    for (size_t i = 0; i < arrival->count; i++) {
        const struct object_offer offer = arrival->offers[i];
        struct error error;
        if (changes_are_saved(region, &error) && rules_admit(arrival, &offer, &error) &&
            renumber(region, offer.object, &error) &&
            objects_begin_adding(region, offer.object, &error)) {
            arrival->offers[admitted++] = offer;
            continue;
        }
        object_destroy(offer.object);
        if (!*arrival->refusal)
            text_copy(arrival->refusal, sizeof arrival->refusal,
                      error.kind == ERROR_REFUSED ? error.text : BUSY_REFUSAL);
    }
    arrival->count = admitted;
    if (admitted > 0)
        take(letter);
    else
        refuse_all(arrival, arrival->refusal);
}

static bool read_offers(struct db *db, void *context, struct error *error)
{
    struct convoy_arrival *arrival = context;
    struct affiliations affiliations;
    return convoy_rows_read(db, arrival->id, arrival->offers, CONVOY_MAX_OBJECTS, &arrival->count,
                            error) &&
           standing_load(db, arrival->sender.id, &arrival->standing, &affiliations, error);
}

static void run_reading(struct db *db, void *context)
{
    struct convoy_arrival *arrival = context;
    struct error error;
    arrival->succeeded = db_snapshot(db, read_offers, arrival, &error);
    if (!arrival->succeeded)
        log_error("cannot read the objects that a neighbour offers: %s", error.text);
    mailbox_reply(&arrival->region->mailbox, &arrival->next.letter);
}

/* By way of the agenda, which no longer runs in a region that is stopping. */
static void finish_reading(struct letter *letter)
{
    struct convoy_arrival *arrival = (struct convoy_arrival *)letter;
    if (arrival->succeeded)
        go_on_after(arrival, judge, 0);
    else
        refuse_all(arrival, "that region cannot read its storage just now");
}

void convoy_arrivals_take_question(struct region *region, struct agent *recipient,
                                   const struct notice *question)
{
    (void)recipient;
    struct convoy_arrivals *arrivals = &region->convoy_arrivals;
    const lludp_llsd *body = question->body;
    const struct post_return asker = post_return_of(question);
    struct convoy_arrival *arrival =
        arrivals->count < CONVOY_ARRIVALS_MAX ? malloc(sizeof *arrival) : NULL;
    if (!arrival) {
        answer(region, &asker, BUSY_REFUSAL);
        return;
    }
    *arrival = (struct convoy_arrival){
        .next.letter.deliver = finish_reading,
        .region = region,
        .id = lludp_llsd_as_uuid(lludp_llsd_get(body, "convoy_id")),
        .asker = asker,
        .sender = {.id = lludp_llsd_as_uuid(lludp_llsd_get(body, "sender_id")),
                   .god_level = (uint8_t)lludp_llsd_as_integer(lludp_llsd_get(body, "god_level"))},
        .is_mover = lludp_llsd_as_boolean(lludp_llsd_get(body, "is_mover")),
        .asked_ms = clock_now_ms(),
    };
    TAILQ_INSERT_TAIL(&arrivals->open, arrival, among_arrivals);
    arrivals->count++;
    if (!grid_submit(region->grid, GRID_READS, run_reading, arrival))
        refuse_all(arrival, BUSY_REFUSAL);
}

void convoy_arrivals_take_end(struct region *region, struct agent *recipient,
                              const struct notice *notice)
{
    (void)recipient;
    const lludp_uuid id = lludp_llsd_as_uuid(lludp_llsd_get(notice->body, "convoy_id"));
    struct convoy_arrival *arrival;
    TAILQ_FOREACH(arrival, &region->convoy_arrivals.open, among_arrivals)
    {
        if (!lludp_uuid_equal(arrival->id, id))
            continue;
        arrival->is_over = true;
        if (arrival->stage == STAGE_SHOWN)
            go_on_after(arrival, conclude, 0);
    }
}

void convoy_arrivals_init(struct convoy_arrivals *arrivals, uv_loop_t *loop)
{
    TAILQ_INIT(&arrivals->open);
    agenda_init(&arrivals->agenda, loop);
}

void convoy_arrivals_close(struct region *region)
{
    for (struct convoy_arrival *arrival = TAILQ_FIRST(&region->convoy_arrivals.open), *next;
         arrival; arrival = next) {
        next = TAILQ_NEXT(arrival, among_arrivals);
        discard(arrival);
    }
}
