#include "archive/oar_placement.h"

#include <stdlib.h>

#include "archive/import_batch.h"
#include "base/random.h"
#include "base/text.h"
#include "region/founding.h"

struct listing {
    struct region_record *regions;
    size_t count;
};

static const struct region_record *find_by_id(const struct listing *world, lludp_uuid id)
{
    for (size_t i = 0; i < world->count; i++) {
        if (lludp_uuid_equal(world->regions[i].id, id))
            return &world->regions[i];
    }
    return NULL;
}

static const struct region_record *find_by_corner(const struct listing *world, uint32_t x,
                                                  uint32_t y)
{
    for (size_t i = 0; i < world->count; i++) {
        if (world->regions[i].grid_x == x && world->regions[i].grid_y == y)
            return &world->regions[i];
    }
    return NULL;
}

/* "regions/2_1_East_Side/" gives "East Side". */
static void name_after_folder(struct region_record *region, const char *folder)
{
    const char *start = strchr(folder, '/') + 1;
    int prefix_length = 0;
    sscanf(start, "%*[0-9]_%*[0-9]_%n", &prefix_length);
    start += prefix_length;
    text_copy(region->name, sizeof region->name, start + strspn(start, "_ "));
    for (char *mark; (mark = strpbrk(region->name, "_&/"));)
        *mark = ' ';
    size_t length = strlen(region->name);
    while (length > 0 && region->name[length - 1] == ' ')
        region->name[--length] = '\0';
    if (length == 0)
        snprintf(region->name, sizeof region->name, "Region %u %u", region->grid_x, region->grid_y);
}

static bool choose_targets(struct oar_placement *placement, const struct listing *world,
                           struct error *error)
{
    const struct region_record *fixed = &placement->anchor;
    const struct oar_survey *at_fixed = placement->surveys;
    for (size_t i = placement->count; !placement->is_anchor_chosen && i-- > 0;) {
        const struct region_record *known = find_by_id(world, placement->surveys[i].id);
        fixed = known ? known : fixed;
        at_fixed = known ? &placement->surveys[i] : at_fixed;
    }
    for (size_t i = 0; i < placement->count; i++) {
        const struct oar_survey *survey = &placement->surveys[i];
        if (fixed->grid_x + survey->east < at_fixed->east ||
            fixed->grid_y + survey->north < at_fixed->north)
            return error_set(error, "its regions would lie off the grid; pass another --region");
        const bool keeps_id = !lludp_uuid_is_null(survey->id) && !find_by_id(world, survey->id);
        const struct region_record added = {.id = keeps_id ? survey->id : random_uuid(),
                                            .estate_id = fixed->estate_id,
                                            .grid_x = fixed->grid_x + survey->east - at_fixed->east,
                                            .grid_y =
                                                fixed->grid_y + survey->north - at_fixed->north,
                                            .size_m = survey->size_m};
        const struct region_record *there = find_by_corner(world, added.grid_x, added.grid_y);
        placement->targets[i] = (struct oar_target){there ? *there : added, .is_new = !there};
        if (!there)
            name_after_folder(&placement->targets[i].region, survey->folder);
    }
    return true;
}

/* A copy of an archive's regions may be loaded beside the first. */
static bool add_region(struct db *db, struct oar_target *target, struct error *error)
{
    struct region_record *region = &target->region, namesake;
    if (regions_find_by_name(db, region->name, &namesake, error)) {
        char stem[REGIONS_NAME_SIZE - sizeof " 65535 65535"];
        text_copy(stem, sizeof stem, region->name);
        snprintf(region->name, sizeof region->name, "%s %hu %hu", stem, (uint16_t)region->grid_x,
                 (uint16_t)region->grid_y);
    } else if (error->kind != ERROR_NOT_FOUND) {
        return false;
    }
    return founding_add_held(db, region, &target->hold, error);
}

static bool add_regions(struct db *db, void *context, struct error *error)
{
    const struct oar_placement *placement = context;
    for (size_t i = 0; i < placement->count; i++) {
        if (placement->targets[i].is_new && !add_region(db, &placement->targets[i], error))
            return false;
    }
    return true;
}

static bool try_every_shape(struct db *db, void *context, struct error *error)
{
    const struct oar_placement *placement = context;
    if (!add_regions(db, context, error))
        return false;
    for (size_t i = 0; !placement->merges && i < placement->count; i++) {
        if (!regions_resize(db, placement->targets[i].region.id, placement->surveys[i].size_m,
                            error))
            return false;
    }
    return true;
}

/* A new region is locked before it exists, so that a running server never finds it free. Another's
 * record is read again under the hold, since another import may have changed its size. */
static bool hold_target(struct grid *grid, struct oar_target *target, const char *holder,
                        struct error *error)
{
    const struct region_record before = target->region;
    if (target->is_new)
        return lock_take(grid, before.id, holder, &target->hold.lock, error) ||
               error_prefix(error, "cannot lock the new region %s", before.name);
    return regions_hold(grid, &before, holder, &target->hold, error) &&
           regions_find_by_name(grid_db(grid), before.name, &target->region, error);
}

static bool hold_and_add(struct grid *grid, struct oar_placement *placement, struct error *error)
{
    for (size_t i = 0; i < placement->count; i++) {
        if (!hold_target(grid, &placement->targets[i], placement->holder, error))
            return false;
    }
    return db_transaction(grid_db(grid), add_regions, placement, error);
}

bool oar_place(struct grid *grid, struct oar_placement *placement, struct error *error)
{
    struct db *db = grid_db(grid);
    struct listing world = {0};
    placement->targets = calloc(placement->count, sizeof *placement->targets);
    if (!placement->targets)
        return error_no_memory(error);
    const bool do_fit =
        regions_list(db, &world.regions, &world.count, error) &&
        choose_targets(placement, &world, error) &&
        (placement->count == 1 || import_rehearse(db, try_every_shape, placement, error));
    free(world.regions);
    return do_fit && (!placement->holder || hold_and_add(grid, placement, error));
}

void oar_placement_free(struct oar_placement *placement)
{
    for (size_t i = 0; placement->targets && i < placement->count; i++)
        regions_release(&placement->targets[i].hold);
    free(placement->targets);
}
