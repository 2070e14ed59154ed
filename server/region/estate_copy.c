/* The estate's flags are copied into the world's settings, where the world's rules can see them. */
#include "region/estate_copy.h"

#include <stdlib.h>

#include "base/log.h"
#include "region/entry.h"

_Static_assert((int)ESTATE_ALLOW_LANDMARKS == SETTING_ALLOW_LANDMARKS &&
                   (int)ESTATE_ALLOW_SET_HOME == SETTING_ALLOW_SET_HOME &&
                   (int)ESTATE_ALLOW_PARCEL_ACCESS == SETTING_ALLOW_PARCEL_ACCESS &&
                   (int)ESTATE_ALLOW_PARCEL_ENVIRONMENT == SETTING_ALLOW_ENVIRONMENT_OVERRIDE &&
                   (int)ESTATE_PUBLIC == SETTING_EXTERNALLY_VISIBLE &&
                   (int)ESTATE_ALLOW_DIRECT_TELEPORT == SETTING_ALLOW_DIRECT_TELEPORT,
               "both are the protocol's region flags");

static void mirror(struct region *region)
{
    uint32_t *flags = &region->world->settings.flags;
    *flags = (*flags & ~(uint32_t)ESTATE_ALL_FLAGS) | (region->estate.flags & ESTATE_ALL_FLAGS);
    region->estate_version = region->estate.version;
}

bool estate_copy_load(struct region *region, struct db *db, struct error *error)
{
    if (!estate_load(db, region->record.estate_id, &region->estate, error))
        return false;
    mirror(region);
    return true;
}

void estate_copy_set_standing(const struct region *region, struct agent *agent)
{
    agent->actor.owns_estate = estate_is_owned_by(&region->estate, agent->actor.id);
    agent->actor.manages_estate = estate_is_managed_by(&region->estate, agent->actor.id);
}

/* What was made before the estate had an owner. An object that cannot be changed now is adopted
 * when the region is next loaded. */
static void adopt_unowned(struct region *region)
{
    struct world *world = region->world;
    for (size_t i = 0; i < world->land.parcel_count; i++) {
        struct parcel *parcel = world->land.parcels[i];
        if (lludp_uuid_is_null(parcel->owner_id)) {
            parcel->owner_id = region->estate.owner_id;
            changes_mark_parcel(region, parcel->local_id);
        }
    }
    struct error error;
    for (size_t i = 0; i < world->object_count; i++) {
        struct object *object = world->objects[i];
        if (!lludp_uuid_is_null(object->owner_id) ||
            !changes_are_possible(region, object_root(object), &error))
            continue;
        object->owner_id = region->estate.owner_id;
        for (size_t link = 0; link < object->prim_count; link++)
            changes_mark(region, object->prims[link], LLUDP_CHANGED_DESCRIPTION);
    }
    land_use_recount(world);
}

void estate_copy_take_up(struct region *region, const struct estate *estate)
{
    if (estate->version <= region->estate.version)
        return;
    const struct region_observer *observer = &region->observer;
    const bool has_new_owner = !lludp_uuid_equal(estate->owner_id, region->estate.owner_id);
    const bool shows_to_all = has_new_owner || estate->flags != region->estate.flags;
    const bool has_new_covenant =
        !lludp_uuid_equal(estate->covenant_id, region->estate.covenant_id);
    region->estate = *estate;
    mirror(region);
    if (has_new_owner)
        adopt_unowned(region);

    struct agent *agent;
    FOR_EACH_VIEWER(agent, region)
    {
        const struct actor before = agent->actor;
        estate_copy_set_standing(region, agent);
        if (agent->actor.manages_estate != before.manages_estate ||
            agent->actor.owns_estate != before.owns_estate)
            observer->standing_changed(agent, &before, observer->context);
    }
    entry_enforce_estate(region);
    if (shows_to_all)
        observer->settings_changed(observer->context);
    if (has_new_covenant)
        observer->covenant_changed(observer->context);
}

struct estate_letter {
    struct letter letter;
    struct region *region;
    struct estate estate;
};

static void deliver(struct letter *letter)
{
    struct estate_letter *news = (struct estate_letter *)letter;
    estate_copy_take_up(news->region, &news->estate);
    free(news);
}

static bool load_news(struct db *db, void *context, struct error *error)
{
    struct estate_letter *news = context;
    return estate_load(db, news->region->record.estate_id, &news->estate, error);
}

bool estate_copy_refresh(struct region *region, struct db *db, struct error *error)
{
    int64_t version;
    if (!estate_load_version(db, region->record.estate_id, &version, error))
        return false;
    if (version <= region->estate_version)
        return true;
    struct estate_letter *news = malloc(sizeof *news);
    if (!news)
        return error_no_memory(error);
    news->letter.deliver = deliver;
    news->region = region;
    if (db_snapshot(db, load_news, news, error) &&
        (mailbox_post(&region->mailbox, &news->letter) ||
         error_set_kind(error, ERROR_BUSY, "the region is busy or shutting down")))
        return true;
    free(news);
    return false;
}

/* A notice that comes during the reading queues another, and all that come before it share one. */
static void run_refresh(struct db *db, void *context)
{
    struct region *region = context;
    region->is_refreshing_estate = false;
    struct error error;
    if (!estate_copy_refresh(region, db, &error) && error.kind != ERROR_BUSY)
        log_failure(&error, "%s cannot read its estate", region->identity.name);
}

void estate_copy_catch_up(struct region *region)
{
    if (region->announced_estate_version > region->estate.version &&
        !atomic_exchange(&region->is_refreshing_estate, true) &&
        !grid_submit(region->grid, GRID_READS, run_refresh, region))
        region->is_refreshing_estate = false;
}

void estate_copy_take_notice(struct region *region, struct agent *recipient,
                             const struct notice *notice)
{
    (void)recipient;
    const int32_t estate_id = lludp_llsd_as_integer(lludp_llsd_get(notice->body, "estate_id"));
    const int64_t version = (int64_t)lludp_llsd_as_real(lludp_llsd_get(notice->body, "version"));
    if ((uint32_t)estate_id == region->estate.id && version > region->announced_estate_version)
        region->announced_estate_version = version;
    estate_copy_catch_up(region);
}
