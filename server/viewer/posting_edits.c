/* Changes to picks and classifieds. The owner and the parcel that a viewer names are ignored. */
#include "base/text.h"
#include "grid/classifieds.h"
#include "grid/picks.h"
#include "grid/takedowns.h"
#include "region/gods.h"
#include "region/posting_places.h"
#include "viewer/alerts.h"
#include "viewer/requests.h"
#include "viewer/subjects.h"

struct posting_change {
    struct change change;
    struct classified entry; /* a pick has only the posting */
    lludp_vec3d global_position;
};

static void start(const struct frontend *frontend, lludp_client *client,
                  struct posting_change *edit, const char *name, const char *description)
{
    struct posting *to = &edit->entry.posting;
    to->owner_id = agent_of(client)->actor.id;
    if (requests_take_text(client, &edit->change, to->name, sizeof to->name, name) &&
        requests_take_text(client, &edit->change, to->description, sizeof to->description,
                           description))
        requests_change(frontend->region, client, &edit->change, sizeof *edit);
}

static bool write_pick(struct db *db, void *context, struct error *error)
{
    struct posting_change *edit = context;
    enum rating_choice rating;
    return posting_places_find(db, edit->global_position, &edit->entry.posting, &rating, error) &&
           picks_save(db, &edit->entry.posting, error);
}

static void on_pick(lludp_client *client, const lludp_pick_info_update *update, void *context)
{
    struct posting_change edit = {
        .change = {.commit.write = write_pick, .action = "save the pick"},
        .entry.posting = {.id = update->pick_id, .snapshot_id = update->snapshot_id},
        .global_position = update->pos_global};
    start(context, client, &edit, update->name, update->desc);
}

static bool write_classified(struct db *db, void *context, struct error *error)
{
    struct posting_change *edit = context;
    enum rating_choice rating;
    return posting_places_find(db, edit->global_position, &edit->entry.posting, &rating, error) &&
           classifieds_save(db, &edit->entry, rating, error);
}

static void on_classified(lludp_client *client, const lludp_classified_info_update *update,
                          void *context)
{
    struct posting_change edit = {
        .change = {.commit.write = write_classified, .action = "publish the classified"},
        .entry = {.posting = {.id = update->classified_id, .snapshot_id = update->snapshot_id},
                  .category = update->category,
                  .flags = update->classified_flags,
                  .price = update->price_for_listing},
        .global_position = update->pos_global};
    start(context, client, &edit, update->name, update->desc);
}

static bool delete_pick(struct db *db, void *context, struct error *error)
{
    const struct posting *pick = &((const struct posting_change *)context)->entry.posting;
    return picks_delete(db, pick->owner_id, pick->id, error);
}

static void on_pick_delete(lludp_client *client, const lludp_pick_delete *request, void *context)
{
    struct posting_change edit = {
        .change = {.commit.write = delete_pick, .action = "delete the pick"},
        .entry.posting.id = request->pick_id};
    start(context, client, &edit, "", "");
}

static bool delete_classified(struct db *db, void *context, struct error *error)
{
    const struct posting *posting = &((const struct posting_change *)context)->entry.posting;
    return classifieds_delete(db, posting->owner_id, posting->id, error);
}

static void on_classified_delete(lludp_client *client, const lludp_classified_delete *request,
                                 void *context)
{
    struct posting_change edit = {
        .change = {.commit.write = delete_classified, .action = "delete the classified"},
        .entry.posting.id = request->classified_id};
    start(context, client, &edit, "", "");
}

struct takedown_change {
    struct change change;
    struct takedown takedown;
};

static bool write_takedown(struct db *db, void *context, struct error *error)
{
    return takedowns_carry_out(db, &((const struct takedown_change *)context)->takedown, error);
}

static void take_down(const struct frontend *frontend, lludp_client *client, enum posting_kind kind,
                      lludp_uuid id)
{
    struct agent *god = agent_of(client);
    const struct region_identity *region = &frontend->region->identity;
    struct takedown_change edit = {
        .change = {.commit.write = write_takedown, .action = "delete it"},
        .takedown = {.kind = kind, .id = id, .god_id = god->actor.id, .region_id = region->id}};
    text_copy(edit.takedown.region_name, sizeof edit.takedown.region_name, region->name);
    struct error error;
    if (gods_may_act(god, &error))
        requests_change(frontend->region, client, &edit.change, sizeof edit);
    else
        alert_refusal(client, edit.change.action, &error);
}

static void on_pick_takedown(lludp_client *client, const lludp_pick_god_delete *request,
                             void *context)
{
    take_down(context, client, POSTING_PICK, request->pick_id);
}

static void on_classified_takedown(lludp_client *client, const lludp_classified_god_delete *request,
                                   void *context)
{
    take_down(context, client, POSTING_CLASSIFIED, request->classified_id);
}

void posting_edits_subscribe(struct frontend *frontend)
{
    lludp_on_pick_info_update(frontend->lludp, on_pick, frontend);
    lludp_on_pick_delete(frontend->lludp, on_pick_delete, frontend);
    lludp_on_pick_god_delete(frontend->lludp, on_pick_takedown, frontend);
    lludp_on_classified_info_update(frontend->lludp, on_classified, frontend);
    lludp_on_classified_delete(frontend->lludp, on_classified_delete, frontend);
    lludp_on_classified_god_delete(frontend->lludp, on_classified_takedown, frontend);
}
