/* Who people are: names, and what one wears. */
#include <stdlib.h>

#include "grid/inventory.h"
#include "viewer/requests.h"
#include "viewer/subjects.h"

enum {
    MAX_NAMES = UINT8_MAX, /* in one request: all that its count can say */
    MAX_WEARABLES = 30,    /* as many as fit one datagram; viewers read only the first */
    BODY_PART_TYPES = 4,   /* shape, skin, hair and eyes; viewers ignore a shorter list */
    WEARABLE_TYPE_BITS = 0xFF,
};

struct names_lookup {
    struct lookup lookup;
    size_t count;
    struct {
        lludp_uuid id;
        struct account_name name;
    } people[];
};

static bool read_names(struct db *db, void *context, struct error *error)
{
    struct names_lookup *names = context;
    for (size_t i = 0; i < names->count; i++) {
        /* Such as a creator from another grid. */
        names->people[i].name = (struct account_name){"Unknown", "User"};
        if (!accounts_find_name(db, names->people[i].id, &names->people[i].name, error) &&
            error->kind != ERROR_NOT_FOUND)
            return false;
    }
    return true;
}

static void send_names(lludp_client *client, const struct lookup *lookup)
{
    const struct names_lookup *names = (const struct names_lookup *)lookup;
    lludp_uuid_name_reply_uuid_name_block blocks[MAX_NAMES];
    for (size_t i = 0; i < names->count; i++)
        blocks[i] = (lludp_uuid_name_reply_uuid_name_block){
            names->people[i].id, names->people[i].name.first, names->people[i].name.last};
    const lludp_uuid_name_reply reply = {blocks, names->count};
    lludp_send_uuid_name_reply(client, &reply);
}

static void on_name_request(lludp_client *client, const lludp_uuid_name_request *request,
                            void *context)
{
    (void)context;
    size_t count = request->uuid_name_block_count;
    if (count == 0 || count > MAX_NAMES)
        return;
    struct names_lookup *names = malloc(sizeof *names + count * sizeof names->people[0]);
    if (!names)
        return;
    *names = (struct names_lookup){{.read = read_names, .reply = send_names}, count};
    for (size_t i = 0; i < count; i++)
        names->people[i].id = request->uuid_name_block[i].id;
    lookup_start(client, &names->lookup);
}

/* The body parts come first, by type, and are null where none is worn. */
struct wearables_lookup {
    struct lookup lookup;
    lludp_uuid agent_id;
    size_t count;
    lludp_agent_wearables_update_wearable_data worn[MAX_WEARABLES];
};

static void note_worn(const struct inventory_item *item, void *context)
{
    struct wearables_lookup *wearables = context;
    if (item->asset_type != ASSET_BODY_PART && item->asset_type != ASSET_CLOTHING)
        return;
    lludp_agent_wearables_update_wearable_data worn = {item->id, item->asset_id,
                                                       (uint8_t)(item->flags & WEARABLE_TYPE_BITS)};
    if (worn.wearable_type < BODY_PART_TYPES)
        wearables->worn[worn.wearable_type] = worn;
    else if (wearables->count < MAX_WEARABLES)
        wearables->worn[wearables->count++] = worn;
}

static bool read_wearables(struct db *db, void *context, struct error *error)
{
    struct wearables_lookup *wearables = context;
    for (wearables->count = 0; wearables->count < BODY_PART_TYPES; wearables->count++)
        wearables->worn[wearables->count].wearable_type = (uint8_t)wearables->count;
    const struct inventory_visitor visitor = {.item = note_worn, .context = wearables};
    return inventory_list_worn(db, wearables->agent_id, &visitor, error);
}

static void send_wearables(lludp_client *client, const struct lookup *lookup)
{
    const struct wearables_lookup *wearables = (const struct wearables_lookup *)lookup;
    const lludp_agent_wearables_update update = {
        .agent_id = wearables->agent_id,
        .session_id = lludp_client_session(client)->session_id,
        .wearable_data = wearables->worn,
        .wearable_data_count = wearables->count,
    };
    lludp_send_agent_wearables_update(client, &update);
}

static void on_wearables_request(lludp_client *client, const lludp_agent_wearables_request *request,
                                 void *context)
{
    (void)context;
    const struct wearables_lookup wearables = {
        .lookup = {.read = read_wearables, .reply = send_wearables}, .agent_id = request->agent_id};
    requests_look_up(client, &wearables.lookup, sizeof wearables);
}

void people_subscribe(struct frontend *frontend)
{
    lludp_on_uuid_name_request(frontend->lludp, on_name_request, frontend);
    lludp_on_agent_wearables_request(frontend->lludp, on_wearables_request, frontend);
}
