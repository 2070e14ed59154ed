/* The world map's regions and markers. Its pictures are map_server.c's, and its people
 * map_people.c's. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "region/atlas.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"

enum {
    MAP_LAYER_BITS = 0xFFFF,
    MAP_NAME_EMPTY_PLACES = 0x10000, /* the viewer waits to hear that nothing is there */
    ACCESS_DOWN = 254,
    ACCESS_NO_REGION = 255,
};

struct inquiry {
    struct lookup lookup;
    const struct region *region; /* for the reply only */
    uint32_t flags;
    struct cell_range range;
    lludp_uuid region_id;
    char text[UINT8_MAX];
    struct marker_query query;
    struct atlas_entries entries;
    struct markers markers;
};

static void release(struct lookup *lookup)
{
    struct inquiry *inquiry = (struct inquiry *)lookup;
    free(inquiry->entries.at);
    free(inquiry->markers.at);
}

static void inquire(lludp_client *client, const struct frontend *frontend,
                    const struct inquiry *question)
{
    struct inquiry *inquiry = malloc(sizeof *inquiry);
    if (!inquiry)
        return;
    *inquiry = *question;
    inquiry->lookup.release = release;
    inquiry->region = frontend->region;
    lookup_start(client, &inquiry->lookup);
}

static struct atlas_entry entry_of(const struct region *region)
{
    struct atlas_entry entry = {
        .grid_x = region->record.grid_x,
        .grid_y = region->record.grid_y,
        .size_m = region->record.size_m,
        .flags = region_info_flags(region),
        .sim_access = settings_sim_access(&region->world->settings),
        .water_height_m = region->world->settings.water_height_m,
        .agent_count = region->crowd.count,
    };
    text_copy(entry.name, sizeof entry.name, region->identity.name);
    return entry;
}

/* MapImageID stays null: viewers lay that image over the tile, to show land for sale. */
static lludp_map_block_reply_data block_of(const struct atlas_entry *entry)
{
    return (lludp_map_block_reply_data){
        .x = (uint16_t)entry->grid_x,
        .y = (uint16_t)entry->grid_y,
        .name = entry->name,
        .access = entry->is_down ? ACCESS_DOWN : entry->sim_access,
        .region_flags = (uint32_t)entry->flags,
        .water_height = (uint8_t)fminf(fmaxf(entry->water_height_m, 0), UINT8_MAX),
        .agents = (uint8_t)(entry->agent_count < UINT8_MAX ? entry->agent_count : UINT8_MAX),
    };
}

/* This region is described as it is now, rather than as it was last saved. `absence` may be NULL;
 * it comes last, and says that there is nothing more. */
static void send_blocks(lludp_client *client, const struct inquiry *inquiry,
                        const lludp_map_block_reply_data *absence)
{
    const struct atlas_entry own = entry_of(inquiry->region);
    size_t count = inquiry->entries.count;
    lludp_map_block_reply_data *data = calloc(count + 1, sizeof *data);
    lludp_map_block_reply_size *sizes = calloc(count + 1, sizeof *sizes);
    for (size_t i = 0; data && sizes && i < count; i++) {
        const struct atlas_entry *entry = &inquiry->entries.at[i];
        data[i] = block_of(lludp_uuid_equal(entry->id, inquiry->region->record.id) ? &own : entry);
        sizes[i] = (lludp_map_block_reply_size){(uint16_t)entry->size_m, (uint16_t)entry->size_m};
    }
    if (data && sizes && absence) {
        data[count] = *absence;
        data[count].access = ACCESS_NO_REGION;
        sizes[count++] = (lludp_map_block_reply_size){REGIONS_CELL_M, REGIONS_CELL_M};
    }
    const lludp_map_block_reply reply = {
        .agent_id = lludp_client_agent_id(client),
        .flags = inquiry->flags & MAP_LAYER_BITS,
        .data = data,
        .data_count = count,
        .size = sizes,
        .size_count = count,
    };
    if (data && sizes && count > 0)
        lludp_send_map_block_reply(client, &reply);
    free(data);
    free(sizes);
}

void map_send_region(const struct region *region, lludp_client *client)
{
    struct atlas_entry entry = {.id = region->record.id, .size_m = region->record.size_m};
    send_blocks(client, &(struct inquiry){.region = region, .entries = {&entry, 1}}, NULL);
}

static bool read_range(struct db *db, void *context, struct error *error)
{
    struct inquiry *inquiry = context;
    return atlas_list_within(db, inquiry->range, &inquiry->entries, error);
}

static void answer_range(lludp_client *client, const struct lookup *lookup)
{
    const struct inquiry *inquiry = (const struct inquiry *)lookup;
    const lludp_map_block_reply_data absence = {
        .x = (uint16_t)inquiry->range.west, .y = (uint16_t)inquiry->range.south, .name = ""};
    const bool tells_absence =
        inquiry->entries.count == 0 && inquiry->flags & MAP_NAME_EMPTY_PLACES;
    send_blocks(client, inquiry, tells_absence ? &absence : NULL);
}

static void on_block_request(lludp_client *client, const lludp_map_block_request *request,
                             void *context)
{
    const struct inquiry question = {
        .lookup = {.read = read_range, .reply = answer_range},
        .flags = request->flags,
        .range = {request->min_x, request->min_y, request->max_x, request->max_y}};
    inquire(client, context, &question);
}

/* No name means this region. */
static bool read_named(struct db *db, void *context, struct error *error)
{
    struct inquiry *inquiry = context;
    return inquiry->text[0] ? atlas_list_named(db, inquiry->text, &inquiry->entries, error)
                            : atlas_list_by_id(db, inquiry->region_id, &inquiry->entries, error);
}

static void answer_named(lludp_client *client, const struct lookup *lookup)
{
    const struct inquiry *inquiry = (const struct inquiry *)lookup;
    send_blocks(client, inquiry, &(lludp_map_block_reply_data){.name = inquiry->text});
}

static void on_name_request(lludp_client *client, const lludp_map_name_request *request,
                            void *context)
{
    const struct frontend *frontend = context;
    struct inquiry question = {
        .lookup = {.read = read_named, .reply = answer_named, .replies_anyway = true},
        .flags = request->flags,
        .region_id = frontend->region->record.id};
    text_copy(question.text, sizeof question.text, request->name);
    inquire(client, frontend, &question);
}

static bool read_by_id(struct db *db, void *context, struct error *error)
{
    struct inquiry *inquiry = context;
    return atlas_list_by_id(db, inquiry->region_id, &inquiry->entries, error);
}

/* An unknown region has the handle 0. */
static void answer_handle(lludp_client *client, const struct lookup *lookup)
{
    const struct inquiry *inquiry = (const struct inquiry *)lookup;
    lludp_region_id_and_handle_reply reply = {.region_id = inquiry->region_id};
    if (inquiry->entries.count > 0)
        reply.region_handle = lludp_region_handle(inquiry->entries.at->grid_x * REGIONS_CELL_M,
                                                  inquiry->entries.at->grid_y * REGIONS_CELL_M);
    lludp_send_region_id_and_handle_reply(client, &reply);
}

static void on_handle_request(lludp_client *client, const lludp_region_handle_request *request,
                              void *context)
{
    const struct inquiry question = {.lookup = {.read = read_by_id, .reply = answer_handle},
                                     .region_id = request->region_id};
    inquire(client, context, &question);
}

static bool read_extent(struct db *db, void *context, struct error *error)
{
    return atlas_find_extent(db, &((struct inquiry *)context)->range, error);
}

/* The one layer has no image of its own: the tiles are its picture. */
static void answer_layer(lludp_client *client, const struct lookup *lookup)
{
    const struct inquiry *inquiry = (const struct inquiry *)lookup;
    const struct cell_range range = inquiry->range;
    const lludp_map_layer_reply_layer_data layer = {
        .left = range.west, .right = range.east, .top = range.north, .bottom = range.south};
    const lludp_map_layer_reply reply = {.agent_id = lludp_client_agent_id(client),
                                         .flags = inquiry->flags & MAP_LAYER_BITS,
                                         .layer_data = &layer,
                                         .layer_data_count = 1};
    lludp_send_map_layer_reply(client, &reply);
}

static void on_layer_request(lludp_client *client, const lludp_map_layer_request *request,
                             void *context)
{
    const struct inquiry question = {.lookup = {.read = read_extent, .reply = answer_layer},
                                     .flags = request->flags};
    inquire(client, context, &question);
}

static bool read_markers(struct db *db, void *context, struct error *error)
{
    struct inquiry *inquiry = context;
    return atlas_list_markers(db, &inquiry->query, &inquiry->markers, error);
}

static void answer_markers(lludp_client *client, const struct lookup *lookup)
{
    const struct inquiry *inquiry = (const struct inquiry *)lookup;
    lludp_map_item_reply_data *data = calloc(inquiry->markers.count + 1, sizeof *data);
    if (!data)
        return;
    for (size_t i = 0; i < inquiry->markers.count; i++) {
        const struct marker *marker = &inquiry->markers.at[i];
        data[i] = (lludp_map_item_reply_data){.x = marker->x_m,
                                              .y = marker->y_m,
                                              .id = marker->id,
                                              .extra = marker->details[0],
                                              .extra2 = marker->details[1],
                                              .name = marker->name};
    }
    const lludp_map_item_reply reply = {.agent_id = lludp_client_agent_id(client),
                                        .flags = inquiry->flags & MAP_LAYER_BITS,
                                        .item_type = inquiry->query.kind,
                                        .data = data,
                                        .data_count = inquiry->markers.count};
    lludp_send_map_item_reply(client, &reply);
    free(data);
}

/* Only people are asked for by region; the rest, once for the whole grid. */
static void on_item_request(lludp_client *client, const lludp_map_item_request *request,
                            void *context)
{
    const struct frontend *frontend = context;
    const struct region_record *record = &frontend->region->record;
    if (request->item_type == MARKER_PEOPLE) {
        map_people_ask_for_dots(frontend->region, client,
                                request->region_handle ? request->region_handle
                                                       : region_record_handle(record),
                                request->flags & MAP_LAYER_BITS);
        return;
    }
    const struct agent *agent = agent_of(client);
    const struct inquiry question = {.lookup = {.read = read_markers, .reply = answer_markers},
                                     .flags = request->flags,
                                     .query = {request->item_type, agent->actor.id, agent->rating,
                                               record->grid_x, record->grid_y}};
    inquire(client, frontend, &question);
}

void map_subscribe(struct frontend *frontend)
{
    lludp_on_map_block_request(frontend->lludp, on_block_request, frontend);
    lludp_on_map_name_request(frontend->lludp, on_name_request, frontend);
    lludp_on_region_handle_request(frontend->lludp, on_handle_request, frontend);
    lludp_on_map_layer_request(frontend->lludp, on_layer_request, frontend);
    lludp_on_map_item_request(frontend->lludp, on_item_request, frontend);
}
