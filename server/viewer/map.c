/* The world map, which shows this region. */
#include <math.h>

#include "base/text.h"
#include "viewer/subjects.h"

enum {
    MAP_LAYER_BITS = 0xFFFF,
    MAP_NAME_EMPTY_PLACES = 0x10000, /* the viewer waits to hear that nothing is there */
    ACCESS_NO_REGION = 255,
};

/* Room for the region, and for an entry that says there is nothing more. */
struct entries {
    lludp_map_block_reply_data data[2];
    lludp_map_block_reply_size sizes[2];
    size_t count;
};

static void add_region(struct entries *entries, const struct region *region)
{
    const struct settings *settings = &region->world->settings;
    uint16_t size_m = (uint16_t)region->record.size_m;
    entries->sizes[entries->count] = (lludp_map_block_reply_size){size_m, size_m};
    entries->data[entries->count++] = (lludp_map_block_reply_data){
        .x = (uint16_t)region->record.grid_x,
        .y = (uint16_t)region->record.grid_y,
        .name = region->identity.name,
        .access = settings_sim_access(settings),
        .region_flags = (uint32_t)region_info_flags(region),
        .water_height = (uint8_t)fminf(fmaxf(settings->water_height_m, 0), UINT8_MAX),
        .agents = (uint8_t)(region->crowd.count < UINT8_MAX ? region->crowd.count : UINT8_MAX),
    };
}

static void add_nothing(struct entries *entries, uint16_t x, uint16_t y, const char *name)
{
    entries->sizes[entries->count] = (lludp_map_block_reply_size){REGIONS_CELL_M, REGIONS_CELL_M};
    entries->data[entries->count++] =
        (lludp_map_block_reply_data){.x = x, .y = y, .name = name, .access = ACCESS_NO_REGION};
}

static void send_entries(lludp_client *client, uint32_t flags, const struct entries *entries)
{
    const lludp_map_block_reply reply = {
        .agent_id = lludp_client_agent_id(client),
        .flags = flags & MAP_LAYER_BITS,
        .data = entries->data,
        .data_count = entries->count,
        .size = entries->sizes,
        .size_count = entries->count,
    };
    if (entries->count > 0)
        lludp_send_map_block_reply(client, &reply);
}

static void on_block_request(lludp_client *client, const lludp_map_block_request *request,
                             void *context)
{
    const struct region *region = ((const struct frontend *)context)->region;
    const struct region_record *record = &region->record;
    uint32_t cells = record->size_m / REGIONS_CELL_M;
    struct entries entries = {0};
    if (request->max_x >= record->grid_x && request->min_x < record->grid_x + cells &&
        request->max_y >= record->grid_y && request->min_y < record->grid_y + cells)
        add_region(&entries, region);
    else if (request->flags & MAP_NAME_EMPTY_PLACES)
        add_nothing(&entries, request->min_x, request->min_y, "");
    send_entries(client, request->flags, &entries);
}

static void on_name_request(lludp_client *client, const lludp_map_name_request *request,
                            void *context)
{
    const struct region *region = ((const struct frontend *)context)->region;
    char name[2 * REGIONS_NAME_SIZE]; /* lower case can be longer */
    char sought[2 * REGIONS_NAME_SIZE];
    text_fold(name, sizeof name, region->identity.name);
    struct entries entries = {0};
    if (text_fold(sought, sizeof sought, request->name) && strstr(name, sought))
        add_region(&entries, region);
    add_nothing(&entries, 0, 0, request->name); /* ends the viewer's search */
    send_entries(client, request->flags, &entries);
}

void map_send_region(const struct region *region, lludp_client *client)
{
    struct entries entries = {0};
    add_region(&entries, region);
    send_entries(client, 0, &entries);
}

void map_subscribe(struct frontend *frontend)
{
    lludp_on_map_block_request(frontend->lludp, on_block_request, frontend);
    lludp_on_map_name_request(frontend->lludp, on_name_request, frontend);
}
