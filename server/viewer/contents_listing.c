/* What a prim holds, as a file that is fetched by Xfer or as LLSD by capability. Anyone may list
 * it; an asset's id is null for those who may not read the asset.
 *
 * Viewers count the changes that they ask for, and take a listing only if its serial has kept up.
 */
#include <stdatomic.h>
#include <stdlib.h>

#include <lludp/transfers.h>

#include "base/random.h"
#include "base/text.h"
#include "region/authority.h"
#include "region/contents.h"
#include "viewer/alerts.h"
#include "viewer/capability_call.h"
#include "viewer/llsd_spool.h"
#include "viewer/subjects.h"

enum {
    /* A listing of more items than this is refused while the others take so much memory. */
    SHORT_LISTING_ITEMS = 128,
    LISTINGS_MAX_BYTES = 32 << 20,
    EFFORT_PRIMS_PER_ITEM = 4, /* writing one takes as long as moving that many */
    ITEM_TEXT_SIZE = 2048,
    /* Viewers read lines of 254 bytes, and show nothing that follows a longer one. */
    LISTED_TEXT_SIZE = 240,
};

/* Of the listings that are on offer or wait for the pool, in the whole process. */
static atomic_size_t held_bytes;

static const char *const ASSET_WORDS[] = {
    [ASSET_TEXTURE] = "texture",   [ASSET_SOUND] = "sound",       [ASSET_CALLING_CARD] = "callcard",
    [ASSET_LANDMARK] = "landmark", [ASSET_CLOTHING] = "clothing", [ASSET_OBJECT] = "object",
    [ASSET_NOTECARD] = "notecard", [ASSET_SCRIPT] = "lsltext",    [ASSET_BODY_PART] = "bodypart",
    [ASSET_ANIMATION] = "animatn", [ASSET_GESTURE] = "gesture",   [ASSET_MESH] = "mesh",
    [ASSET_SETTINGS] = "settings", [ASSET_MATERIAL] = "material",
};

static const char *const INVENTORY_WORDS[] = {
    [INVENTORY_TEXTURE] = "texture",
    [INVENTORY_SOUND] = "sound",
    [INVENTORY_CALLING_CARD] = "callcard",
    [INVENTORY_LANDMARK] = "landmark",
    [INVENTORY_OBJECT] = "object",
    [INVENTORY_NOTECARD] = "notecard",
    [INVENTORY_SCRIPT] = "script",
    [INVENTORY_SNAPSHOT] = "snapshot",
    [INVENTORY_ATTACHMENT] = "attach",
    [INVENTORY_WEARABLE] = "wearable",
    [INVENTORY_ANIMATION] = "animation",
    [INVENTORY_GESTURE] = "gesture",
    [INVENTORY_MESH] = "mesh",
    [INVENTORY_SETTINGS] = "settings",
    [INVENTORY_MATERIAL] = "material",
};

#define WORD_FOR(words, type) word_at(words, sizeof(words) / sizeof(words)[0], (size_t)(type))

static const char *word_at(const char *const *words, size_t count, size_t type)
{
    return type < count && words[type] ? words[type] : "invalid";
}

static struct inventory_item listed(const struct agent *agent, const struct prim *prim,
                                    size_t index)
{
    struct inventory_item item = contents_describe(prim, &prim->items[index]);
    if (!contents_may_be_read(agent, prim, &prim->items[index]))
        item.asset_id = (lludp_uuid){{0}};
    return item;
}

static int16_t serial_of(const struct prim *prim)
{
    return (int16_t)(prim->contents_serial & INT16_MAX);
}

/* Anyone may ask, and as often as they like. */
static bool afford(struct agent *agent, const struct prim *prim)
{
    struct error ignored;
    if ((prim->item_count > SHORT_LISTING_ITEMS && held_bytes >= LISTINGS_MAX_BYTES) ||
        !effort_remains(&agent->sending_effort, &ignored))
        return false;
    effort_spend(&agent->sending_effort, (size_t)prim->item_count * EFFORT_PRIMS_PER_ITEM);
    return true;
}

/* The file. */

struct listed_text {
    char text[LISTED_TEXT_SIZE];
};

/* In the file, text ends at a bar. */
static struct listed_text listed_text(const char *text)
{
    struct listed_text safe;
    text_copy(safe.text, sizeof safe.text, text);
    for (char *at = safe.text; *at; at++) {
        if (*at == '|' || (unsigned char)*at < ' ')
            *at = ' ';
    }
    return safe;
}

#define ID(id) lludp_uuid_format(id).text

static void write_item(struct buffer *file, const struct inventory_item *item)
{
    char text[ITEM_TEXT_SIZE];
    snprintf(text, sizeof text,
             "\tinv_item\t0\n\t{\n\t\titem_id\t%s\n\t\tparent_id\t%s\n"
             "\tpermissions 0\n\t{\n\t\tbase_mask\t%08x\n\t\towner_mask\t%08x\n"
             "\t\tgroup_mask\t%08x\n\t\teveryone_mask\t%08x\n\t\tnext_owner_mask\t%08x\n"
             "\t\tcreator_id\t%s\n\t\tlast_owner_id\t%s\n\t\tgroup_id\t%s\n\t\towner_id\t%s\n"
             "\t\tgroup_owned\t%d\n\t}\n"
             "\t\tasset_id\t%s\n\t\ttype\t%s\n\t\tinv_type\t%s\n\t\tflags\t%08x\n"
             "\tsale_info\t0\n\t{\n\t\tsale_type\tnot\n\t\tsale_price\t0\n\t}\n"
             "\t\tname\t%s|\n\t\tdesc\t%s|\n\t\tcreation_date\t%d\n\t}\n",
             ID(item->id), ID(item->folder_id), item->base_mask, item->owner_mask, item->group_mask,
             item->everyone_mask, item->next_owner_mask, ID(item->creator_id),
             ID(item->last_owner_id), ID(item->group_id), ID(item->owner_id), item->is_group_owned,
             ID(item->asset_id), WORD_FOR(ASSET_WORDS, item->asset_type),
             WORD_FOR(INVENTORY_WORDS, item->inventory_type), item->flags,
             listed_text(item->name).text, listed_text(item->description).text,
             (int32_t)item->created_unix_s);
    buffer_append_text(file, text);
}

static void write_file(struct buffer *file, const struct agent *agent, const struct prim *prim)
{
    char text[ITEM_TEXT_SIZE];
    snprintf(text, sizeof text,
             "\tinv_object\t0\n\t{\n\t\tobj_id\t%s\n\t\tparent_id\t%s\n\t\ttype\tcategory\n"
             "\t\tname\tContents|\n\t}\n",
             ID(prim->id), ID((lludp_uuid){{0}}));
    buffer_append_text(file, text);
    for (size_t i = 0; i < prim->item_count; i++) {
        const struct inventory_item item = listed(agent, prim, i);
        write_item(file, &item);
    }
}

static void release_file(void *context)
{
    struct buffer *file = context;
    held_bytes -= file->size;
    buffer_free(file);
    free(file);
}

static bool offer_file(lludp_client *client, const struct prim *prim, const char *name)
{
    struct buffer *file = afford(agent_of(client), prim) ? calloc(1, sizeof *file) : NULL;
    if (!file)
        return false;
    write_file(file, agent_of(client), prim);
    held_bytes += file->size;
    if (file->failed) {
        release_file(file);
        return false;
    }
    const lludp_content content = {buffer_bytes(file), release_file, file};
    return lludp_client_offer_file(client, name, content) == LLUDP_OK;
}

void contents_listing_send(lludp_client *client, const struct prim *prim)
{
    char name[sizeof "inventory_.tmp" + sizeof(lludp_uuid_text)] = "";
    if (prim->item_count > 0) {
        snprintf(name, sizeof name, "inventory_%s.tmp", ID(random_uuid()));
        if (!offer_file(client, prim, name)) {
            alert_send(client, "Cannot list its contents: too many lists are on their way.");
            return;
        }
    }
    lludp_send_reply_task_inventory(client,
                                    &(lludp_reply_task_inventory){prim->id, serial_of(prim), name});
}

static void on_request(lludp_client *client, const lludp_request_task_inventory *request,
                       void *context)
{
    const struct frontend *frontend = context;
    const struct prim *prim =
        authority_find_prim(frontend->region, agent_of(client), request->local_id);
    if (prim)
        contents_listing_send(client, prim);
}

void contents_listing_subscribe(struct frontend *frontend)
{
    lludp_on_request_task_inventory(frontend->lludp, on_request, frontend);
}

/* The capability. The items are copied on the region's thread, and written out on the pool. */

struct listing {
    struct http_request *request;
    lludp_uuid prim_id;
    int16_t serial;
    size_t count;
    struct kept_item *items;
};

static void release_listing(struct listing *listing)
{
    held_bytes -= listing->count * sizeof *listing->items;
    free(listing->items);
    free(listing);
}

/* Here, unlike in an inventory, clients expect the types as words. */
static lludp_llsd *describe(const struct inventory_item *item)
{
    lludp_llsd *map = capability_describe_item(item);
    lludp_llsd_set(map, "type", lludp_llsd_string(WORD_FOR(ASSET_WORDS, item->asset_type)));
    lludp_llsd_set(map, "inv_type",
                   lludp_llsd_string(WORD_FOR(INVENTORY_WORDS, item->inventory_type)));
    return map;
}

static void write_listing(struct db *db, void *context)
{
    (void)db;
    struct listing *listing = context;
    struct llsd_spool reply = {0};
    spool_markup(&reply, "<map><key>inventory_serial</key>");
    spool_value(&reply, lludp_llsd_integer(listing->serial));
    spool_markup(&reply, "<key>contents</key><array>");
    for (size_t i = 0; i < listing->count; i++)
        spool_value(&reply, describe(&listing->items[i].item));
    spool_markup(&reply, "</array></map>");
    struct error error;
    if (!spool_reply(&reply, listing->request, &error))
        capability_reply_error(listing->request, &error);
    spool_free(&reply);
    release_listing(listing);
}

static bool copy_items(struct listing *listing, struct agent *agent, const struct prim *prim)
{
    if (!afford(agent, prim))
        return false;
    listing->items = malloc((prim->item_count + 1U) * sizeof *listing->items);
    if (!listing->items)
        return false;
    for (; listing->count < prim->item_count; listing->count++) {
        const struct inventory_item item = listed(agent, prim, listing->count);
        inventory_keep_item(&listing->items[listing->count], &item);
    }
    held_bytes += listing->count * sizeof *listing->items;
    listing->serial = serial_of(prim);
    return true;
}

static void gather(struct agent *agent, void *frontend, void *context)
{
    struct listing *listing = context;
    const struct region *region = ((struct frontend *)frontend)->region;
    const struct prim *prim = authority_find_prim_by_id(region, agent, listing->prim_id);
    if (!agent || !prim)
        http_reply_text(listing->request, HTTP_NOT_FOUND, "there is no such prim in your region");
    else if (capability_submit(region->grid, GRID_READS, listing->request, write_listing,
                               copy_items(listing, agent, prim) ? listing : NULL))
        return;
    release_listing(listing);
}

/* The viewer's `inventory_serial` is not read: it may have changed its own list in vain. */
void capability_list_contents(const struct capabilities_config *config,
                              const struct capability_call *call)
{
    (void)config;
    const char *text = http_request_query(call->request, "task_id");
    lludp_uuid prim_id;
    if (!text || !lludp_uuid_parse(text, strlen(text), &prim_id)) {
        http_reply_text(call->request, HTTP_BAD_REQUEST, "task_id must be the id of a prim");
        return;
    }
    struct listing *listing = malloc(sizeof *listing);
    if (listing)
        *listing = (struct listing){.request = call->request, .prim_id = prim_id};
    if (!capability_call_region(call, gather, listing))
        free(listing);
}
