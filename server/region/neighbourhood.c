/* One read is under way at a time, so an old copy never replaces a newer one. */
#include "region/neighbourhood.h"

#include <stdlib.h>

#include "base/text.h"
#include "region/borders.h"

enum { RETRY_DELAY_MS = 2000 };

const struct neighbour *neighbourhood_find(const struct region *region, lludp_uuid id)
{
    for (size_t i = 0; i < region->neighbourhood.count; i++) {
        if (lludp_uuid_equal(region->neighbourhood.at[i].id, id))
            return &region->neighbourhood.at[i];
    }
    return NULL;
}

lludp_vec3 neighbourhood_offset(const struct region *region, const struct neighbour *neighbour)
{
    return (lludp_vec3){(float)((int64_t)neighbour->x_m - region->identity.x_m),
                        (float)((int64_t)neighbour->y_m - region->identity.y_m), 0};
}

const struct neighbour *neighbourhood_find_at(const struct region *region, lludp_vec3 point)
{
    for (size_t i = 0; i < region->neighbourhood.count; i++) {
        const struct neighbour *neighbour = &region->neighbourhood.at[i];
        const lludp_vec3 corner = neighbourhood_offset(region, neighbour);
        const float size_m = (float)neighbour->size_m;
        if (point.x >= corner.x && point.x < corner.x + size_m && point.y >= corner.y &&
            point.y < corner.y + size_m)
            return neighbour;
    }
    return NULL;
}

static bool read_neighbours(struct db *db, const struct region_record *record,
                            struct neighbour **neighbours, size_t *count, struct error *error)
{
    struct directory_entries near = {0};
    bool is_read = directory_list_near(db, record, &near, error);
    *neighbours = is_read ? calloc(near.count + 1, sizeof **neighbours) : NULL;
    *count = *neighbours ? near.count : 0;
    for (size_t i = 0; i < *count; i++) {
        const struct directory_entry *entry = &near.at[i];
        struct neighbour *neighbour = &(*neighbours)[i];
        *neighbour = (struct neighbour){.id = entry->record.id,
                                        .x_m = entry->record.grid_x * REGIONS_CELL_M,
                                        .y_m = entry->record.grid_y * REGIONS_CELL_M,
                                        .size_m = entry->record.size_m,
                                        .is_running = entry->is_running,
                                        .epoch = entry->epoch};
        text_copy(neighbour->name, sizeof neighbour->name, entry->record.name);
    }
    free(near.at);
    return is_read && (*neighbours || error_no_memory(error));
}

struct job {
    struct letter letter;
    struct region *region;
    struct neighbour *neighbours; /* NULL after a failure */
    size_t count;
};

static void on_retry(uv_timer_t *timer)
{
    neighbourhood_refresh(timer->loop->data);
}

static void finish(struct letter *letter)
{
    struct job *job = (struct job *)letter;
    struct region *region = job->region;
    struct neighbourhood *neighbourhood = &region->neighbourhood;
    neighbourhood->is_reading = false;
    if (!job->neighbours) {
        uv_timer_start(&neighbourhood->retry_timer, on_retry, RETRY_DELAY_MS, 0);
    } else if (region->mailbox.is_shut) {
        free(job->neighbours);
    } else {
        free(neighbourhood->at);
        neighbourhood->at = job->neighbours;
        neighbourhood->count = job->count;
        borders_wake(region);
        if (neighbourhood->is_owed)
            neighbourhood_refresh(region);
    }
    free(job);
}

static void read_again(struct db *db, void *context)
{
    struct job *job = context;
    struct error ignored; /* it is tried again */
    read_neighbours(db, &job->region->record, &job->neighbours, &job->count, &ignored);
    mailbox_reply(&job->region->mailbox, &job->letter);
}

void neighbourhood_refresh(struct region *region)
{
    struct neighbourhood *neighbourhood = &region->neighbourhood;
    neighbourhood->is_owed = neighbourhood->is_reading;
    if (neighbourhood->is_reading)
        return;
    struct job *job = malloc(sizeof *job);
    if (job) {
        *job = (struct job){.letter.deliver = finish, .region = region};
        neighbourhood->is_reading = grid_submit(region->grid, GRID_READS, read_again, job);
    }
    if (!neighbourhood->is_reading) {
        free(job);
        uv_timer_start(&neighbourhood->retry_timer, on_retry, RETRY_DELAY_MS, 0);
    }
}

bool neighbourhood_load(struct region *region, struct db *db, struct error *error)
{
    struct neighbourhood *neighbourhood = &region->neighbourhood;
    uv_timer_init(&region->loop, &neighbourhood->retry_timer);
    return read_neighbours(db, &region->record, &neighbourhood->at, &neighbourhood->count, error);
}

void neighbourhood_free(struct neighbourhood *neighbourhood)
{
    free(neighbourhood->at);
}
