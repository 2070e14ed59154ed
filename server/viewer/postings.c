/* Showing picks and classifieds. */
#include <lludp/packet.h>

#include "base/text.h"
#include "grid/classifieds.h"
#include "grid/picks.h"
#include "viewer/alerts.h"
#include "viewer/requests.h"
#include "viewer/subjects.h"

enum {
    LIST_HEAD_BYTES = 64,  /* more than a list's datagram takes before its entries */
    LIST_ENTRY_BYTES = 17, /* an id, and a name's length */
};

struct list_lookup {
    struct lookup lookup;
    lludp_uuid reader_id, owner_id;
    struct posting_list list;
};

/* A viewer replaces its list with each datagram, and learns the whole names later. */
static void shorten_names(struct posting_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const size_t share =
            (LLUDP_DATAGRAM_FILL - LIST_HEAD_BYTES) / list->count - LIST_ENTRY_BYTES;
        char whole[sizeof list->entries[i].name];
        memcpy(whole, list->entries[i].name, sizeof whole);
        text_copy(list->entries[i].name, share < sizeof whole ? share : sizeof whole, whole);
    }
}

static bool read_picks(struct db *db, void *context, struct error *error)
{
    struct list_lookup *found = context;
    if (!picks_list(db, found->owner_id, &found->list, error))
        return false;
    shorten_names(&found->list);
    return true;
}

static bool read_classifieds(struct db *db, void *context, struct error *error)
{
    struct list_lookup *found = context;
    if (!classifieds_list(db, found->reader_id, found->owner_id, &found->list, error))
        return false;
    shorten_names(&found->list);
    return true;
}

static void send_picks(lludp_client *client, const struct lookup *lookup)
{
    const struct list_lookup *found = (const struct list_lookup *)lookup;
    const struct posting_list *list = &found->list;
    lludp_avatar_picks_reply_data blocks[POSTINGS_PER_PERSON];
    for (size_t i = 0; i < list->count; i++)
        blocks[i] = (lludp_avatar_picks_reply_data){list->entries[i].id, list->entries[i].name};
    lludp_send_avatar_picks_reply(
        client,
        &(lludp_avatar_picks_reply){found->reader_id, found->owner_id, blocks, list->count});
}

static void send_classifieds(lludp_client *client, const struct lookup *lookup)
{
    const struct list_lookup *found = (const struct list_lookup *)lookup;
    const struct posting_list *list = &found->list;
    lludp_avatar_classified_reply_data blocks[POSTINGS_PER_PERSON];
    for (size_t i = 0; i < list->count; i++)
        blocks[i] =
            (lludp_avatar_classified_reply_data){list->entries[i].id, list->entries[i].name};
    lludp_send_avatar_classified_reply(
        client,
        &(lludp_avatar_classified_reply){found->reader_id, found->owner_id, blocks, list->count});
}

static void look_up_list(lludp_client *client, const lludp_method_call *call, struct lookup lookup)
{
    struct list_lookup found = {.lookup = lookup, .reader_id = agent_of(client)->actor.id};
    if (requests_read_id(call, 0, &found.owner_id))
        requests_look_up(client, &found.lookup, sizeof found);
}

static void on_picks_request(lludp_client *client, const lludp_method_call *call, void *context)
{
    (void)context;
    look_up_list(client, call, (struct lookup){.read = read_picks, .reply = send_picks});
}

static void on_classifieds_request(lludp_client *client, const lludp_method_call *call,
                                   void *context)
{
    (void)context;
    look_up_list(client, call,
                 (struct lookup){.read = read_classifieds, .reply = send_classifieds});
}

struct details_lookup {
    struct lookup lookup;
    lludp_uuid reader_id, id;
    bool is_found;
    struct classified entry; /* a pick has only the posting */
    struct posting_site site;
};

static bool read_site(struct db *db, struct details_lookup *found, struct error *error)
{
    return found->is_found ? postings_find_site(db, &found->entry.posting, &found->site, error)
                           : error->kind == ERROR_NOT_FOUND;
}

static bool read_pick(struct db *db, void *context, struct error *error)
{
    struct details_lookup *found = context;
    found->is_found = picks_find(db, found->id, &found->entry.posting, error);
    return read_site(db, found, error);
}

static bool read_classified(struct db *db, void *context, struct error *error)
{
    struct details_lookup *found = context;
    found->is_found = classifieds_find(db, found->reader_id, found->id, &found->entry, error);
    return read_site(db, found, error);
}

static void send_pick(lludp_client *client, const struct lookup *lookup)
{
    const struct details_lookup *found = (const struct details_lookup *)lookup;
    const struct posting *pick = &found->entry.posting;
    const lludp_pick_info_reply reply = {
        .agent_id = found->reader_id,
        .pick_id = pick->id,
        .creator_id = pick->owner_id,
        .parcel_id = pick->parcel_id,
        .name = pick->name,
        .desc = pick->description,
        .snapshot_id = pick->snapshot_id,
        .original_name = found->site.parcel_name,
        .sim_name = found->site.region_name,
        .pos_global = found->site.global_position,
        .enabled = true,
    };
    if (found->is_found)
        lludp_send_pick_info_reply(client, &reply);
    else
        alert_send(client, "That pick is no longer there.");
}

static void send_classified(lludp_client *client, const struct lookup *lookup)
{
    const struct details_lookup *found = (const struct details_lookup *)lookup;
    const struct classified *classified = &found->entry;
    const lludp_classified_info_reply reply = {
        .agent_id = found->reader_id,
        .classified_id = classified->posting.id,
        .creator_id = classified->posting.owner_id,
        .creation_date = (uint32_t)classified->created_unix_s,
        .expiration_date = (uint32_t)classified->expires_unix_s,
        .category = classified->category,
        .name = classified->posting.name,
        .desc = classified->posting.description,
        .parcel_id = classified->posting.parcel_id,
        .parent_estate = found->site.estate_id,
        .snapshot_id = classified->posting.snapshot_id,
        .sim_name = found->site.region_name,
        .pos_global = found->site.global_position,
        .parcel_name = found->site.parcel_name,
        .classified_flags = classified->flags,
        .price_for_listing = classified->price,
    };
    if (found->is_found)
        lludp_send_classified_info_reply(client, &reply);
    else
        alert_send(client, "That classified is no longer there.");
}

/* The parameters are the owner and the pick. */
static void on_pick_request(lludp_client *client, const lludp_method_call *call, void *context)
{
    (void)context;
    struct details_lookup found = {.lookup = {.read = read_pick, .reply = send_pick},
                                   .reader_id = agent_of(client)->actor.id};
    if (requests_read_id(call, 1, &found.id))
        requests_look_up(client, &found.lookup, sizeof found);
}

static void on_classified_request(lludp_client *client,
                                  const lludp_classified_info_request *request, void *context)
{
    (void)context;
    const struct details_lookup found = {
        .lookup = {.read = read_classified, .reply = send_classified},
        .reader_id = agent_of(client)->actor.id,
        .id = request->classified_id};
    requests_look_up(client, &found.lookup, sizeof found);
}

void postings_subscribe(struct frontend *frontend)
{
    lludp_on_generic_method(frontend->lludp, "avatarpicksrequest", on_picks_request, frontend);
    lludp_on_generic_method(frontend->lludp, "pickinforequest", on_pick_request, frontend);
    lludp_on_generic_method(frontend->lludp, "avatarclassifiedsrequest", on_classifieds_request,
                            frontend);
    lludp_on_classified_info_request(frontend->lludp, on_classified_request, frontend);
}
