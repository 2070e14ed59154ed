/* A region's thread and loop, from loading to the last save. */
#include "region/runner.h"

#include <stdlib.h>

#include "base/text.h"
#include "region/estate_copy.h"
#include "region/notices.h"
#include "region/state.h"
#include "region/storage.h"
#include "region/succession.h"
#include "region/temporaries.h"

/* None is freed before the region, since another thread may be reading it. */
struct given_name {
    struct given_name *earlier;
    char text[REGIONS_NAME_SIZE];
};

static void close_handle(uv_handle_t *handle, void *context)
{
    (void)context;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void close_loop(uv_loop_t *loop)
{
    uv_walk(loop, close_handle, NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
}

static bool open_loop(struct region *region, struct error *error)
{
    int status = uv_loop_init(&region->loop);
    if (status == 0) {
        status = mailbox_init(&region->mailbox, &region->loop);
        if (status != 0)
            close_loop(&region->loop);
    }
    if (status != 0)
        return error_set(error, "cannot make an event loop: %s", uv_strerror(status));
    region->loop.data = region;
    uv_timer_init(&region->loop, &region->step_timer);
    uv_timer_init(&region->loop, &region->farewell_timer);
    uv_timer_init(&region->loop, &region->restart.timer);
    uv_timer_init(&region->loop, &region->upkeep.timer);
    uv_timer_init(&region->loop, &region->changes.timer);
    uv_timer_init(&region->loop, &region->mapping.timer);
    uv_timer_init(&region->loop, &region->journeys.timer);
    uv_timer_init(&region->loop, &region->receptions.retry_timer);
    solid_loader_start(region);
    worn_saves_init(&region->worn_saves, &region->loop);
    physics_start(region);
    convoys_init(&region->convoys, &region->loop);
    convoy_arrivals_init(&region->convoy_arrivals, &region->loop);
    uv_timer_init(&region->loop, &region->auto_return.timer);
    uv_timer_init(&region->loop, &region->returns.timer);
    uv_timer_init(&region->loop, &region->temporaries_timer);
    uv_timer_init(&region->loop, &region->border_timer);
    uv_timer_init(&region->loop, &region->succession_timer);
    return true;
}

static bool load(struct region *region, struct error *error)
{
    struct db *db = grid_db(region->grid);
    region->world = storage_load(db, &region->record, &region->hold, error);
    if (!region->world || !estate_copy_load(region, db, error) || !temporaries_purge(region, error))
        return false;
    const uint32_t limit = region_agent_limit(region);
    region->capacity =
        region->max_agents || limit > REGION_MIN_CAPACITY ? limit : REGION_MIN_CAPACITY;
    for (size_t i = 0; i < region->world->object_count; i++)
        faces_list_materials_of(&region->legacy_materials, region->world->objects[i]);
    crowd_init(&region->crowd, region->world);
    land_use_recount(region->world);
    region->physics.dynamics = dynamics_create(&region->crowd);
    return region->physics.dynamics || error_no_memory(error);
}

static void unload(struct region *region)
{
    neighbourhood_free(&region->neighbourhood);
    terrain_history_clear(&region->terrain_history);
    dynamics_destroy(region->physics.dynamics);
    world_destroy(region->world);
    regions_release(&region->hold);
    while (region->given_names) {
        struct given_name *name = region->given_names;
        region->given_names = name->earlier;
        free(name);
    }
}

struct region *region_create(const struct region_config *config, struct error *error)
{
    struct region *region = malloc(sizeof *region);
    if (!region) {
        error_no_memory(error);
        return NULL;
    }
    const struct region_record *record = &config->record;
    *region = (struct region){
        .identity = {record->id, region->record.name, record->grid_x * REGIONS_CELL_M,
                     record->grid_y * REGIONS_CELL_M, record->size_m, config->address},
        .record = *record,
        .grid = config->grid,
        .max_agents = config->max_agents,
        .silence_timeout_ms = config->silence_timeout_ms,
        .journeys.timeout_ms =
            config->handover_timeout_ms ? config->handover_timeout_ms : JOURNEY_DEFAULT_TIMEOUT_MS,
    };
    TAILQ_INIT(&region->agents);
    TAILQ_INIT(&region->children);
    terrain_history_init(&region->terrain_history);
    STAILQ_INIT(&region->returns.waiting);
    if (config->lease)
        region->hold = *config->lease;
    if (config->lease || regions_hold(config->grid, record, "skerry serve", &region->hold, error)) {
        if (load(region, error) && open_loop(region, error))
            return region;
        unload(region);
    }
    free(region);
    return NULL;
}

uint32_t region_agent_limit(const struct region *region)
{
    return region->max_agents ? region->max_agents : region->world->settings.agent_limit;
}

uint32_t region_capacity(const struct region *region)
{
    return region->capacity;
}

uint32_t region_child_capacity(const struct region *region)
{
    return REGION_CHILDREN_PER_AGENT * region->capacity;
}

bool region_rename(struct region *region, const char *name)
{
    struct given_name *given = malloc(sizeof *given);
    if (!given)
        return false;
    given->earlier = region->given_names;
    text_copy(given->text, sizeof given->text, name);
    region->given_names = given;
    region->identity.name = given->text;
    return true;
}

void region_set_observer(struct region *region, const struct region_observer *observer)
{
    region->observer = *observer;
}

static void run(void *context)
{
    struct region *region = context;
    pthread_setname_np(pthread_self(), "region");
    parcel_objects_schedule(region);
    mapping_start(region);
    uv_run(&region->loop, UV_RUN_DEFAULT);
}

bool region_start(struct region *region, struct presence *presence, struct error *error)
{
    region->presence = presence;
    if (!notices_open(region, error))
        return false;
    if (!neighbourhood_load(region, grid_db(region->grid), error)) {
        notices_close(region);
        return false;
    }
    int status = uv_thread_create(&region->thread, run, region);
    if (status != 0) {
        notices_close(region);
        return error_set(error, "cannot start the region's thread: %s", uv_strerror(status));
    }
    region->is_running = true;
    return true;
}

void region_stop_now(struct region *region)
{
    uv_timer_stop(&region->farewell_timer);
    uv_stop(&region->loop);
}

static void on_farewell_over(uv_timer_t *timer)
{
    region_stop_now(timer->loop->data);
}

struct closing_letter {
    struct letter letter;
    struct region *region;
    bool is_closed;
    uv_sem_t answered;
};

static void deliver_closing(struct letter *letter)
{
    struct closing_letter *closing = (struct closing_letter *)letter;
    struct region *region = closing->region;
    closing->is_closed =
        region->agent_count == 0 && region->child_count == 0 && changes_are_on_disk(region);
    region->restart.is_closed |= closing->is_closed;
    uv_sem_post(&closing->answered);
}

bool region_close_if_idle(struct region *region)
{
    struct closing_letter closing = {.letter.deliver = deliver_closing, .region = region};
    uv_sem_init(&closing.answered, 0);
    if (mailbox_post(&region->mailbox, &closing.letter))
        uv_sem_wait(&closing.answered);
    uv_sem_destroy(&closing.answered);
    return closing.is_closed;
}

static void deliver_stop(struct letter *letter)
{
    struct region *region = (void *)((char *)letter - offsetof(struct region, stop_letter));
    uv_timer_start(&region->farewell_timer, on_farewell_over, REGION_FAREWELL_MS, 0);
    region->observer.stopping(region->stop_reason, region->observer.context);
}

void region_begin_stop(struct region *region, const char *reason)
{
    if (!region->is_running || region->stop_reason)
        return;
    region->stop_reason = reason;
    region->stop_letter.deliver = deliver_stop;
    region->mapping.is_stopped = true; /* the stop of another region may wait for the drawing */
    notices_close(region);
    mailbox_shut(&region->mailbox, &region->stop_letter);
}

/* A result can start another job, as when one save follows another. */
static void finish_jobs(struct region *region)
{
    do {
        post_give_up(grid_post(region->grid), region);
        grid_drain(region->grid);
    } while (mailbox_deliver(&region->mailbox));
}

void region_stop(struct region *region, const char *reason)
{
    if (!region->is_running)
        return;
    region_begin_stop(region, reason);
    uv_thread_join(&region->thread);
    region->is_running = false;
    uv_timer_stop(&region->step_timer);
    uv_timer_stop(&region->restart.timer);
    uv_timer_stop(&region->upkeep.timer);
    uv_timer_stop(&region->border_timer);
    mapping_stop(region);
    physics_stop(region);
    convoys_stop(region);
    finish_jobs(region);
}

bool region_destroy(struct region *region, struct error *error)
{
    finish_jobs(region);
    forwarding_close(region);
    returns_close(region);
    convoys_close(region);
    convoy_arrivals_close(region);
    bool is_saved = passages_close(region, grid_db(region->grid), error);
    is_saved = worn_saves_close(region, error) && is_saved;
    parcel_watch_save_dwell(region);
    is_saved = changes_close(region, error) && is_saved;
    succession_close(region);
    close_loop(&region->loop);
    unload(region);
    free(region);
    return is_saved;
}
