/* Linking and unlinking. A viewer sends a long list in several messages, a link's root first in
 * each; the later ones wait for the commit, as do the user's next edits. */
#include "region/links.h"

#include <stdlib.h>

#include "region/authority.h"
#include "viewer/alerts.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"

static const char *const ACTIONS[] = {[LINKS_JOIN] = "link those", [LINKS_SPLIT] = "unlink that"};

struct changing {
    struct commit commit;
    struct region *region;
    enum link_change change;
    struct relinking plan;
};

static bool write_links(struct db *db, void *context, struct error *error)
{
    const struct changing *changing = context;
    return links_write(db, &changing->region->hold, &changing->plan, error);
}

static void finish(lludp_client *client, struct commit *commit)
{
    struct changing *changing = (struct changing *)commit;
    links_finish(changing->region, &changing->plan, commit->succeeded);
    if (client && !commit->succeeded)
        alert_refusal(client, ACTIONS[changing->change], &commit->error);
    free(changing);
}

/* A viewer does not show a link before it is made, so it has no picture to be put back. */
static void start(struct region *region, lludp_client *client, enum link_change change,
                  struct prim *const *prims, size_t count)
{
    struct changing *changing = malloc(sizeof *changing);
    struct relinking plan;
    struct error error;
    error_no_memory(&error);
    if (!changing || !links_begin(region, agent_of(client), change, prims, count, &plan, &error)) {
        alert_refusal(client, ACTIONS[change], &error);
        free(changing);
    } else if (plan.before.count == 0) {
        links_finish(region, &plan, false);
        free(changing);
    } else {
        *changing =
            (struct changing){{.write = write_links, .finish = finish}, region, change, plan};
        commit_start(region, client, &changing->commit);
    }
}

static void on_link(lludp_client *client, const lludp_object_link *link, void *context)
{
    struct region *region = ((const struct frontend *)context)->region;
    struct prim *prims[UINT8_MAX];
    for (size_t i = 0; i < link->object_data_count; i++)
        prims[i] =
            authority_find_prim(region, agent_of(client), link->object_data[i].object_local_id);
    start(region, client, LINKS_JOIN, prims, link->object_data_count);
}

static void on_delink(lludp_client *client, const lludp_object_delink *delink, void *context)
{
    struct region *region = ((const struct frontend *)context)->region;
    struct prim *prims[UINT8_MAX];
    for (size_t i = 0; i < delink->object_data_count; i++)
        prims[i] =
            authority_find_prim(region, agent_of(client), delink->object_data[i].object_local_id);
    start(region, client, LINKS_SPLIT, prims, delink->object_data_count);
}

void links_subscribe(struct frontend *frontend)
{
    lludp_on_object_link(frontend->lludp, on_link, frontend);
    lludp_on_object_delink(frontend->lludp, on_delink, frontend);
}
