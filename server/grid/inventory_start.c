/* All new items of a kind share one asset. Its id is derived from its text, so a later release can
 * change the text without changing an asset. */
#include "grid/inventory_start.h"

#include <inttypes.h>
#include <stdio.h>

#include <sodium.h>

#include "base/random.h"
#include "base/text.h"
#include "grid/uploads.h"

enum { LANDMARK_SIZE = 256 };

static const struct kind {
    enum asset_type asset_type;
    enum inventory_type inventory_type;
    const char *text;
} KINDS[] = {
    {ASSET_TEXTURE, INVENTORY_TEXTURE, NULL},
    {ASSET_TEXTURE, INVENTORY_SNAPSHOT, NULL},
    {ASSET_SOUND, INVENTORY_SOUND, NULL},
    {ASSET_CALLING_CARD, INVENTORY_CALLING_CARD, NULL},
    {ASSET_LANDMARK, INVENTORY_LANDMARK, NULL},
    {ASSET_CLOTHING, INVENTORY_WEARABLE, NULL},
    {ASSET_BODY_PART, INVENTORY_WEARABLE, NULL},
    {ASSET_OBJECT, INVENTORY_OBJECT, NULL},
    {ASSET_ANIMATION, INVENTORY_ANIMATION, NULL},
    {ASSET_MESH, INVENTORY_MESH, NULL},
    {ASSET_SETTINGS, INVENTORY_SETTINGS, NULL},
    {ASSET_MATERIAL, INVENTORY_MATERIAL, NULL},
    {ASSET_NOTECARD, INVENTORY_NOTECARD,
     "Linden text version 2\n{\nLLEmbeddedItems version 1\n{\ncount 0\n}\nText length 0\n}\n"},
    /* The version, no key, no modifier, no trigger, no replacement and no steps. */
    {ASSET_GESTURE, INVENTORY_GESTURE, "2\n255\n0\n\n\n0\n"},
    {ASSET_SCRIPT, INVENTORY_SCRIPT,
     "default\n{\n    state_entry()\n    {\n        llOwnerSay(\"Ready.\");\n    }\n}\n"},
};
enum { KIND_COUNT = sizeof KINDS / sizeof KINDS[0] };

/* Built in, under the ids that viewers know. The settings are in the order of their subtypes. */
static const char BLANK_MATERIAL[] = "968cbad0-4dad-d64e-71b5-72bf13ad051a";
static const char *const DEFAULT_SETTINGS[] = {
    "651510b8-5f4d-8991-1592-e7eeab2a5a06", /* sky */
    "59d1a851-47e7-0e5f-1ed7-6b715154f41a", /* water */
    "5646d39e-d3d7-6aff-ed71-30fc87d64a91", /* day */
};

static const struct kind *find_kind(enum asset_type type, int32_t wanted)
{
    const struct kind *found = NULL;
    for (size_t i = 0; i < KIND_COUNT; i++) {
        if (KINDS[i].asset_type == type && (!found || KINDS[i].inventory_type == wanted))
            found = &KINDS[i];
    }
    return found;
}

int32_t inventory_type_for(enum asset_type type, int32_t wanted)
{
    const struct kind *kind = find_kind(type, wanted);
    return kind ? kind->inventory_type : wanted;
}

static bool store_text(struct db *db, struct inventory_item *item, const char *text,
                       struct error *error)
{
    const lludp_bytes content = text_bytes(text);
    random_start();
    crypto_generichash(item->asset_id.bytes, sizeof item->asset_id.bytes, content.data,
                       content.size, NULL, 0);
    enum asset_outcome outcome;
    return assets_store(db, item->asset_id, item->asset_type, content, &outcome, error);
}

static bool store_landmark(struct db *db, struct inventory_item *item, const struct landmark *place,
                           struct error *error)
{
    char text[LANDMARK_SIZE];
    snprintf(text, sizeof text,
             "Landmark version 2\nregion_id %s\nlocal_pos %.2f %.2f %.2f\nregion_handle %" PRIu64
             "\n",
             lludp_uuid_format(place->region_id).text, (double)place->position.x,
             (double)place->position.y, (double)place->position.z, place->region_handle);
    item->asset_id = random_uuid();
    const struct upload upload = {item->owner_id, item->asset_id, ASSET_LANDMARK,
                                  .content = text_bytes(text), .is_checked = true};
    return uploads_store(db, &upload, error);
}

static bool use_built_in(struct inventory_item *item, const char *id)
{
    return lludp_uuid_parse(id, strlen(id), &item->asset_id);
}

bool inventory_start_asset(struct db *db, struct inventory_item *item, const struct landmark *place,
                           struct error *error)
{
    const struct kind *kind = find_kind(item->asset_type, item->inventory_type);
    const size_t subtype = item->flags & ITEM_SUBTYPE_BITS;
    if (kind && kind->text)
        return store_text(db, item, kind->text, error);
    if (item->asset_type == ASSET_LANDMARK)
        return store_landmark(db, item, place, error);
    if (item->asset_type == ASSET_MATERIAL)
        return use_built_in(item, BLANK_MATERIAL);
    if (item->asset_type == ASSET_SETTINGS &&
        subtype < sizeof DEFAULT_SETTINGS / sizeof DEFAULT_SETTINGS[0])
        return use_built_in(item, DEFAULT_SETTINGS[subtype]);
    /* A calling card has no asset: viewers read whose it is from the description. */
    return item->asset_type == ASSET_CALLING_CARD ||
           error_set_kind(error, ERROR_REFUSED, "an item of this kind must be uploaded");
}
