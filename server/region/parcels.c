#include "region/parcels.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "db/doubt.h"
#include "region/audit.h"
#include "region/avatars.h"
#include "region/environment.h"
#include "world/land_borders.h"
#include "world/land_rights.h"

bool parcels_admit_request(struct agent *agent, struct error *error)
{
    if (!agent_can_see(agent))
        return error_set_kind(error, ERROR_REFUSED, "you have not arrived yet");
    return allowance_spend(&agent->land_allowance, PARCELS_BURST, PARCELS_PER_S, clock_now_ms()) ||
           error_set_kind(error, ERROR_REFUSED, "you are asking too fast; wait a moment");
}

struct parcel *parcels_find_for(const struct region *region, struct agent *agent, int32_t local_id,
                                struct error *error)
{
    if (!parcels_admit_request(agent, error))
        return NULL;
    struct parcel *parcel = land_find_parcel(&region->world->land, local_id);
    if (!parcel)
        error_set_kind(error, ERROR_REFUSED, "there is no such parcel; select it again");
    return parcel;
}

/* `parcel` is NULL for a change of borders, which may touch any. */
static bool is_changeable(const struct region *region, const struct parcel *parcel,
                          struct error *error)
{
    const struct parcel *sold = region->changes.parcel_being_sold;
    if (sold && (!parcel || parcel == sold))
        return error_set_kind(error, ERROR_REFUSED, "land or a pass is being sold; try again");
    return changes_are_saved(region, error);
}

static void note(const struct region *region, const struct agent *agent,
                 const struct parcel *parcel, const char *deed)
{
    audit_note(region, agent, "%s parcel %d, \"%s\"", deed, (int)parcel->local_id, parcel->name);
}

void parcels_audit(const struct region *region, const struct agent *agent,
                   const struct parcel *parcel, uint64_t powers, const char *deed)
{
    if (actor_rules_estate(&agent->actor) && !land_is_held_by(parcel, &agent->actor, powers))
        note(region, agent, parcel, deed);
}

void parcels_publish(struct region *region, const struct parcel *parcel)
{
    changes_mark_parcel(region, parcel->local_id);
    parcel_watch_review(region, parcel);
    region->observer.parcel_changed(parcel, region->observer.context);
}

static void publish_with_overlay(struct region *region, const struct parcel *parcel)
{
    parcels_publish(region, parcel);
    region->observer.overlay_changed(region->observer.context);
}

bool parcels_change(struct region *region, struct agent *agent, struct parcel *parcel,
                    struct parcel *wanted, struct terms_outcome *outcome, struct error *error)
{
    if (!is_changeable(region, parcel, error) ||
        !land_terms_change(region->world, parcel, wanted, &agent->actor, outcome, error))
        return false;
    if (!outcome->has_changed)
        return true;
    parcels_audit(region, agent, parcel, 0, "changed the settings of");
    (outcome->changes_overlay ? publish_with_overlay : parcels_publish)(region, parcel);
    return true;
}

bool parcels_may_manage_list(const struct parcel *parcel, const struct agent *agent, uint32_t list,
                             struct error *error)
{
    if (list != PARCEL_ACCESS_ALLOWED && list != PARCEL_ACCESS_BANNED)
        return error_set_kind(error, ERROR_REFUSED, "parcels have no such list here");
    return land_may_administer(
        parcel, &agent->actor,
        list == PARCEL_ACCESS_BANNED ? POWER_MANAGE_BANNED : POWER_MANAGE_ALLOWED, error);
}

bool parcels_change_list(struct region *region, struct agent *agent, struct parcel *parcel,
                         const struct list_part *part, struct error *error)
{
    if (!parcels_may_manage_list(parcel, agent, part->list, error) ||
        !is_changeable(region, parcel, error))
        return false;
    const bool is_ban = part->list == PARCEL_ACCESS_BANNED;
    lludp_uuid *last_id = &parcel->list_transactions[is_ban];
    const bool is_first =
        lludp_uuid_is_null(*last_id) || !lludp_uuid_equal(*last_id, part->transaction_id);
    if (!land_access_list(parcel, part->list, is_first ? LISTING_REPLACE : LISTING_ADD,
                          part->entries, part->count, error))
        return false;
    *last_id = part->transaction_id;
    if (is_first)
        parcels_audit(region, agent, parcel, 0,
                      is_ban ? "changed the ban list of" : "changed the access list of");
    changes_mark_parcel(region, parcel->local_id);
    if (is_ban)
        parcel_watch_review(region, parcel);
    else
        parcel_watch_await_list(region);
    return true;
}

struct inheritance {
    struct letter letter;
    struct region *region;
    lludp_uuid from_id, to_id;
    int32_t local_id;
    bool is_copied;
};

static bool copy_environment(struct db *db, void *context, struct error *error)
{
    struct inheritance *inheritance = context;
    return environment_copy(db, &inheritance->region->hold, inheritance->from_id,
                            inheritance->to_id, &inheritance->is_copied, error);
}

static void run_inheritance(struct db *db, void *context)
{
    struct inheritance *inheritance = context;
    struct error error;
    if (!db_repeatable_transaction(db, copy_environment, inheritance, &error))
        log_error("a new parcel has lost its environment: %s", error.text);
    mailbox_reply(&inheritance->region->mailbox, &inheritance->letter);
}

static void finish_inheritance(struct letter *letter)
{
    struct inheritance *inheritance = (struct inheritance *)letter;
    struct region *region = inheritance->region;
    struct parcel *parcel = land_find_parcel(&region->world->land, inheritance->local_id);
    if (parcel && inheritance->is_copied) {
        parcel->environment_version++;
        region->observer.parcel_changed(parcel, region->observer.context);
    }
    free(inheritance);
}

/* The commit queue is in order, so this precedes the piece's own row and any later change. */
static void inherit_environment(struct region *region, struct division division)
{
    struct inheritance *inheritance = malloc(sizeof *inheritance);
    if (inheritance)
        *inheritance = (struct inheritance){.letter.deliver = finish_inheritance,
                                            .region = region,
                                            .from_id = division.rest->id,
                                            .to_id = division.piece->id,
                                            .local_id = division.piece->local_id};
    if (inheritance && grid_submit(region->grid, GRID_COMMITS, run_inheritance, inheritance))
        return;
    log_error("a new parcel has lost its environment: the server is too busy");
    free(inheritance);
}

/* Their former parcels may be gone. */
static void relocate_avatars(struct region *region)
{
    struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    {
        const lludp_vec3 at = agent->avatar.body.motion.position;
        if (agent->has_arrived)
            agent->avatar.parcel = land_parcel_at(&region->world->land, at.x, at.y);
    }
}

struct parcel *parcels_divide(struct region *region, struct agent *agent,
                              struct land_rectangle rectangle, struct error *error)
{
    struct division division;
    if (!parcels_admit_request(agent, error) || !is_changeable(region, NULL, error) ||
        !land_divide(region->world, &agent->actor, rectangle, &division, error))
        return NULL;
    inherit_environment(region, division);
    relocate_avatars(region);
    parcels_audit(region, agent, division.rest, POWER_DIVIDE_AND_JOIN, "divided");
    parcels_publish(region, division.rest);
    publish_with_overlay(region, division.piece);
    return division.piece;
}

struct parcel *parcels_join(struct region *region, struct agent *agent,
                            struct land_rectangle rectangle, struct error *error)
{
    const struct land *land = &region->world->land;
    struct union_plan plan;
    if (!parcels_admit_request(agent, error) || !is_changeable(region, NULL, error) ||
        !land_plan_join(region->world, &agent->actor, rectangle, &plan, error))
        return NULL;
    for (size_t i = 0; i < land->parcel_count; i++) {
        if (plan.is_absorbed[land->parcels[i]->mark])
            changes_mark_parcel(region, land->parcels[i]->local_id);
    }
    land_join(region->world, &plan);
    relocate_avatars(region);
    parcels_audit(region, agent, plan.heir, POWER_DIVIDE_AND_JOIN, "joined land to");
    publish_with_overlay(region, plan.heir);
    return plan.heir;
}

void parcels_pass(struct region *region, struct parcel *parcel, lludp_uuid owner_id, bool is_group)
{
    land_terms_pass(region->world, parcel, owner_id, is_group);
    publish_with_overlay(region, parcel);
}

static bool may_transfer(const struct parcel *parcel, const struct actor *actor,
                         enum parcel_transfer transfer, lludp_uuid owner_id, struct error *error)
{
    switch (transfer) {
    case TRANSFER_ABANDON:
        return land_may_administer(parcel, actor, POWER_ABANDON_LAND, error);
    case TRANSFER_RECLAIM:
        return actor_rules_estate(actor) ||
               error_set_kind(error, ERROR_REFUSED, "only the estate's managers may");
    case TRANSFER_DEED:
        return land_terms_may_deed(parcel, actor, owner_id, error);
    case TRANSFER_TO_CONTENT:
    case TRANSFER_FORCE:
        break;
    }
    return actor->god_level > 0 ||
           error_set_kind(error, ERROR_REFUSED, "only an administrator may");
}

bool parcels_transfer(struct region *region, struct agent *agent, struct parcel *parcel,
                      enum parcel_transfer transfer, lludp_uuid owner_id, struct error *error)
{
    static const char *const DEEDS[] = {
        [TRANSFER_ABANDON] = "abandoned",           [TRANSFER_RECLAIM] = "reclaimed",
        [TRANSFER_TO_CONTENT] = "protected",        [TRANSFER_DEED] = "deeded",
        [TRANSFER_FORCE] = "forced a new owner on",
    };
    if (transfer != TRANSFER_DEED && transfer != TRANSFER_FORCE)
        owner_id = region->estate.owner_id;
    if (!may_transfer(parcel, &agent->actor, transfer, owner_id, error) ||
        !is_changeable(region, parcel, error))
        return false;
    if (lludp_uuid_is_null(owner_id))
        return error_set_kind(error, ERROR_REFUSED, "there is nobody to give it to");
    if (transfer == TRANSFER_ABANDON || transfer == TRANSFER_DEED)
        parcels_audit(region, agent, parcel, POWER_ABANDON_LAND, DEEDS[transfer]);
    else
        note(region, agent, parcel, DEEDS[transfer]);
    if (transfer == TRANSFER_TO_CONTENT)
        parcel->flags &= ~(uint32_t)(PARCEL_CREATE_OBJECTS | PARCEL_ALLOW_ALL_OBJECT_ENTRY |
                                     PARCEL_ALLOW_TERRAFORM);
    parcels_pass(region, parcel, owner_id, transfer == TRANSFER_DEED);
    return true;
}
