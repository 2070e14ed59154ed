/* Creating a prim or plant, and duplicating objects. Viewers see them once they are on disk. */
#include "region/creation.h"

#include <stdlib.h>

#include "region/authority.h"
#include "viewer/alerts.h"
#include "viewer/requests.h"
#include "viewer/shape_fields.h"
#include "viewer/subjects.h"

#define CREATE_ACTION "create that"
#define COPY_ACTION "copy that"

struct creating {
    struct commit commit;
    struct region *region;
    const char *action;
    bool is_selected;
    struct object_set set;
};

static bool write_objects(struct db *db, void *context, struct error *error)
{
    const struct creating *creating = context;
    return addition_write(db, &creating->region->hold, &creating->set, error);
}

static void finish(lludp_client *client, struct commit *commit)
{
    struct creating *creating = (struct creating *)commit;
    creation_finish(creating->region, creating->is_selected ? agent_of(client) : NULL,
                    &creating->set, commit->succeeded);
    if (client && !commit->succeeded)
        alert_refusal(client, creating->action, &commit->error);
    free(creating);
}

static void start(struct region *region, lludp_client *client, const char *action, uint32_t flags,
                  struct object_set *set)
{
    struct creating *creating = malloc(sizeof *creating);
    if (!creating) {
        struct error error;
        error_no_memory(&error);
        creation_finish(region, NULL, set, false);
        alert_refusal(client, action, &error);
        return;
    }
    *creating = (struct creating){{.write = write_objects, .finish = finish},
                                  region,
                                  action,
                                  (flags & LLUDP_OBJECT_CREATE_SELECTED) != 0,
                                  *set};
    commit_start(region, client, &creating->commit);
}

/* A new prim's masks are among the account's preferences. */
struct asking {
    struct lookup lookup;
    struct region *region;
    lludp_uuid account_id;
    uint32_t flags;
    struct new_prim wanted;
    struct preferences preferences;
};

static bool read_preferences(struct db *db, void *context, struct error *error)
{
    struct asking *asking = context;
    return preferences_load(db, asking->account_id, &asking->preferences, error);
}

static void create_prim(lludp_client *client, const struct lookup *lookup)
{
    const struct asking *asking = (const struct asking *)lookup;
    struct object_set set = {0};
    struct error error;
    error_set(&error, "the preferences could not be read");
    if (lookup->succeeded && creation_begin_prim(asking->region, agent_of(client), &asking->wanted,
                                                 &asking->preferences, &set, &error))
        start(asking->region, client, CREATE_ACTION, asking->flags, &set);
    else
        alert_refusal(client, CREATE_ACTION, &error);
}

static void on_add(lludp_client *client, const lludp_object_add *add, void *context)
{
    const struct asking asking = {
        .lookup = {.read = read_preferences, .reply = create_prim, .replies_anyway = true},
        .region = ((const struct frontend *)context)->region,
        .account_id = agent_of(client)->actor.id,
        .flags = add->add_flags,
        .wanted = {.recipe = {.pcode = add->p_code,
                              .species = add->state,
                              .material = add->material,
                              .is_physical = (add->add_flags & LLUDP_OBJECT_PHYSICAL) != 0,
                              .shape = SHAPE_FROM(add),
                              .size = add->scale,
                              .rotation = add->rotation},
                   .aim = {add->ray_start, add->ray_end, add->ray_target_id,
                           add->bypass_raycast != 0, add->ray_end_is_intersection != 0},
                   .group_id = add->group_id},
    };
    requests_look_up(client, &asking.lookup, sizeof asking);
}

static void duplicate(struct region *region, lludp_client *client, const struct duplication *wanted,
                      uint32_t flags)
{
    struct object_set set = {0};
    struct error error;
    if (creation_begin_copies(region, agent_of(client), wanted, &set, &error))
        start(region, client, COPY_ACTION, flags, &set);
    else
        alert_refusal(client, COPY_ACTION, &error);
}

static void on_duplicate(lludp_client *client, const lludp_object_duplicate *message, void *context)
{
    struct region *region = ((const struct frontend *)context)->region;
    struct prim *prims[UINT8_MAX];
    for (size_t i = 0; i < message->object_data_count; i++)
        prims[i] =
            authority_find_prim(region, agent_of(client), message->object_data[i].object_local_id);
    const struct duplication wanted = {.prims = prims,
                                       .count = message->object_data_count,
                                       .group_id = message->group_id,
                                       .offset = message->offset};
    duplicate(region, client, &wanted, message->duplicate_flags);
}

static void on_duplicate_on_ray(lludp_client *client, const lludp_object_duplicate_on_ray *message,
                                void *context)
{
    struct region *region = ((const struct frontend *)context)->region;
    struct prim *prims[UINT8_MAX];
    for (size_t i = 0; i < message->object_data_count; i++)
        prims[i] =
            authority_find_prim(region, agent_of(client), message->object_data[i].object_local_id);
    const struct aim aim = {message->ray_start, message->ray_end, message->ray_target_id,
                            message->bypass_raycast, message->ray_end_is_intersection};
    const struct duplication wanted = {.prims = prims,
                                       .count = message->object_data_count,
                                       .group_id = message->group_id,
                                       .aim = &aim,
                                       .copies_centre = message->copy_centers,
                                       .copies_rotation = message->copy_rotates};
    duplicate(region, client, &wanted, message->duplicate_flags);
}

void creation_subscribe(struct frontend *frontend)
{
    lludp_on_object_add(frontend->lludp, on_add, frontend);
    lludp_on_object_duplicate(frontend->lludp, on_duplicate, frontend);
    lludp_on_object_duplicate_on_ray(frontend->lludp, on_duplicate_on_ray, frontend);
}
