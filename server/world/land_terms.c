/* Each setting is a row: where it is, the group power that covers it, and what makes it valid. Only
 * values that change are checked, so an odd one from an archive blocks nothing. */
#include "world/land_terms.h"

#include "base/clock.h"
#include "world/checks.h"
#include "world/land_access.h"
#include "world/land_rights.h"
#include "world/land_use.h"

enum {
    LAST_CATEGORY = 14,
    MAX_MEDIA_PIXELS = 4096,
    SALE_FLAGS = PARCEL_FOR_SALE | PARCEL_FOR_SALE_OBJECTS | PARCEL_SELL_OBJECTS,
    DEED_FLAGS = PARCEL_ALLOW_DEED_TO_GROUP | PARCEL_CONTRIBUTE_WITH_DEED,
    OPTION_FLAGS = PARCEL_ALLOW_FLY | PARCEL_ALLOW_OTHER_SCRIPTS | PARCEL_ALLOW_GROUP_SCRIPTS |
                   PARCEL_ALLOW_DAMAGE | PARCEL_CREATE_OBJECTS | PARCEL_CREATE_GROUP_OBJECTS |
                   PARCEL_ALLOW_ALL_OBJECT_ENTRY | PARCEL_ALLOW_GROUP_OBJECT_ENTRY |
                   PARCEL_RESTRICT_PUSHING,
    MEDIA_FLAGS = PARCEL_SOUND_LOCAL | PARCEL_URL_WEB_PAGE | PARCEL_URL_RAW_HTML |
                  PARCEL_ALLOW_VOICE | PARCEL_USE_ESTATE_VOICE,
};

#define DENY_AGE_UNVERIFIED (UINT32_C(1) << 31)
#define ACCESS_FLAGS                                                                               \
    (DENY_AGE_UNVERIFIED | PARCEL_DENY_ANONYMOUS | PARCEL_USE_ACCESS_GROUP | PARCEL_USE_ACCESS_LIST)

struct request {
    const struct world *world;
    const struct parcel *parcel, *wanted;
    const struct actor *actor;
};

/* NULL if the wanted value will do, or else why not. */
typedef const char *objection(const struct request *request);

static const char *to_text(const struct request *request)
{
    const struct parcel *wanted = request->wanted;
    const char *const texts[] = {wanted->name,      wanted->description, wanted->music_url,
                                 wanted->media_url, wanted->media_type,  wanted->media_description};
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        if (!text_is_within(texts[i], PARCEL_MAX_TEXT_BYTES))
            return "it is malformed or too long";
    }
    return NULL;
}

static const char *to_group(const struct request *request)
{
    const lludp_uuid group_id = request->wanted->group_id;
    if (request->parcel->is_group_owned)
        return "the group owns this land";
    if (!lludp_uuid_is_null(group_id) && !actor_membership(request->actor, group_id) &&
        request->actor->god_level == 0)
        return "you are not in that group";
    return NULL;
}

static const char *to_sale(const struct request *request)
{
    if (request->wanted->sale_price < 0)
        return "a price cannot be negative";
    /* Otherwise whoever may sell the land could sell themselves what stands on it. */
    if (request->wanted->flags & PARCEL_FOR_SALE && request->wanted->flags & PARCEL_SELL_OBJECTS &&
        request->actor->god_level == 0 &&
        !land_is_held_by(request->parcel, request->actor, POWER_SELL_OBJECTS))
        return "the objects on it are not yours to sell";
    if (request->wanted->flags & PARCEL_FOR_SALE && !actor_rules_estate(request->actor) &&
        request->world->settings.flags & SETTING_BLOCK_LAND_RESALE)
        return "land cannot be resold in this region";
    return NULL;
}

static const char *to_passes(const struct request *request)
{
    const struct parcel *wanted = request->wanted;
    if (wanted->pass_price < 0 || !number_is_within(wanted->pass_hours, 0, PARCEL_MAX_PASS_HOURS))
        return "the price or the hours are out of range";
    return NULL;
}

static const char *to_listing(const struct request *request)
{
    if (request->wanted->flags & PARCEL_SHOW_DIRECTORY &&
        request->world->settings.flags & SETTING_BLOCK_PARCEL_SEARCH)
        return "this region's land cannot be shown in search";
    return NULL;
}

static const char *to_category(const struct request *request)
{
    const int8_t category = request->wanted->category;
    return category < 0 || category > LAST_CATEGORY ? "there is no such category" : NULL;
}

static const char *to_routing(const struct request *request)
{
    return request->wanted->landing_type > PARCEL_LANDING_ANYWHERE ? "there is no such way" : NULL;
}

static const char *to_landing_point(const struct request *request)
{
    const lludp_vec3 point = request->wanted->landing_position;
    if (!world_contains(request->world, point) ||
        (parcel_has_landing_point(request->wanted) &&
         land_parcel_at(&request->world->land, point.x, point.y) != request->parcel))
        return "it must be on the parcel";
    return NULL;
}

static const char *to_direction(const struct request *request)
{
    const float reach_m = WORLD_MAX_HEIGHT_M;
    return vector_is_within(request->wanted->landing_look_at, -reach_m, reach_m)
               ? NULL
               : "its direction is out of range";
}

static const char *to_media_size(const struct request *request)
{
    const struct parcel *wanted = request->wanted;
    if ((uint32_t)wanted->media_width > MAX_MEDIA_PIXELS ||
        (uint32_t)wanted->media_height > MAX_MEDIA_PIXELS)
        return "it is out of range";
    return NULL;
}

struct setting {
    const char *name;
    uint64_t powers;
    size_t offset, size; /* of its member, unless it is flags */
    uint32_t flags;
    bool is_text, is_on_overlay;
    objection *object;
};

#define VALUE(member)                                                                              \
    .offset = offsetof(struct parcel, member), .size = sizeof((struct parcel *)NULL)->member
#define TEXT(member)                                                                               \
    .offset = offsetof(struct parcel, member), .size = sizeof(char *), .is_text = true,            \
    .object = to_text

static const struct setting SETTINGS[] = {
    {"name", POWER_DESCRIBE_LAND, TEXT(name)},
    {"description", POWER_DESCRIBE_LAND, TEXT(description)},
    {"snapshot", POWER_DESCRIBE_LAND, VALUE(snapshot_id)},
    {"rating", POWER_DESCRIBE_LAND, .flags = PARCEL_ALLOW_PUBLISH | PARCEL_MATURE_PUBLISH},
    {"group", POWER_DEED_LAND, VALUE(group_id), .is_on_overlay = true, .object = to_group},
    {"terms of deeding", POWER_DEED_LAND, .flags = DEED_FLAGS},
    {"sale", POWER_SELL_LAND, .flags = SALE_FLAGS, .is_on_overlay = true, .object = to_sale},
    {"price", POWER_SELL_LAND, VALUE(sale_price), .object = to_sale},
    {"buyer", POWER_SELL_LAND, VALUE(buyer_id), .is_on_overlay = true, .object = to_sale},
    {"listing in search", POWER_LIST_LAND, .flags = PARCEL_SHOW_DIRECTORY, .object = to_listing},
    {"category", POWER_LIST_LAND, VALUE(category), .object = to_category},
    {"options", POWER_SET_LAND_OPTIONS, .flags = OPTION_FLAGS},
    {"privacy", POWER_SET_LAND_OPTIONS, VALUE(see_avatars), .is_on_overlay = true},
    {"avatars' sounds", POWER_SET_LAND_OPTIONS, VALUE(any_avatar_sounds)},
    {"avatars' sounds", POWER_SET_LAND_OPTIONS, VALUE(group_avatar_sounds)},
    {"terraforming", POWER_TOGGLE_TERRAFORMING, .flags = PARCEL_ALLOW_TERRAFORM},
    {"teleport routing", POWER_SET_LANDING, VALUE(landing_type), .object = to_routing},
    {"landing point", POWER_SET_LANDING, VALUE(landing_position), .object = to_landing_point},
    {"landing point", POWER_SET_LANDING, VALUE(landing_look_at), .object = to_direction},
    {"sound", POWER_CHANGE_MEDIA, .flags = MEDIA_FLAGS, .is_on_overlay = true},
    {"music's address", POWER_CHANGE_MEDIA, TEXT(music_url)},
    {"media's address", POWER_CHANGE_MEDIA, TEXT(media_url)},
    {"media's type", POWER_CHANGE_MEDIA, TEXT(media_type)},
    {"media's description", POWER_CHANGE_MEDIA, TEXT(media_description)},
    {"media's texture", POWER_CHANGE_MEDIA, VALUE(media_texture_id)},
    {"media's size", POWER_CHANGE_MEDIA, VALUE(media_width), .object = to_media_size},
    {"media's size", POWER_CHANGE_MEDIA, VALUE(media_height), .object = to_media_size},
    {"media's options", POWER_CHANGE_MEDIA, VALUE(media_auto_scale)},
    {"media's options", POWER_CHANGE_MEDIA, VALUE(media_loop)},
    {"media's options", POWER_CHANGE_MEDIA, VALUE(obscure_media)},
    {"access", POWER_MANAGE_ALLOWED, .flags = ACCESS_FLAGS},
    {"bans", POWER_MANAGE_BANNED, .flags = PARCEL_USE_BAN_LIST},
    {"passes", POWER_MANAGE_PASSES, .flags = PARCEL_USE_PASS_LIST},
    {"passes", POWER_MANAGE_PASSES, VALUE(pass_price), .object = to_passes},
    {"passes", POWER_MANAGE_PASSES, VALUE(pass_hours), .object = to_passes},
};

enum { SETTING_COUNT = sizeof SETTINGS / sizeof SETTINGS[0] };

static bool differs(const struct setting *setting, const struct parcel *a, const struct parcel *b)
{
    const void *of_a = (const char *)a + setting->offset, *of_b = (const char *)b + setting->offset;
    if (setting->flags)
        return (a->flags ^ b->flags) & setting->flags;
    if (setting->is_text)
        return strcmp(*(char *const *)of_a, *(char *const *)of_b) != 0;
    return memcmp(of_a, of_b, setting->size) != 0;
}

static void exchange(const struct setting *setting, struct parcel *a, struct parcel *b)
{
    const uint32_t flipped = (a->flags ^ b->flags) & setting->flags;
    a->flags ^= flipped;
    b->flags ^= flipped;
    uint8_t *of_a = (uint8_t *)a + setting->offset, *of_b = (uint8_t *)b + setting->offset;
    for (size_t i = 0; i < setting->size; i++) {
        const uint8_t byte = of_a[i];
        of_a[i] = of_b[i];
        of_b[i] = byte;
    }
}

bool land_terms_change(struct world *world, struct parcel *parcel, struct parcel *wanted,
                       const struct actor *actor, struct terms_outcome *outcome,
                       struct error *error)
{
    *outcome = (struct terms_outcome){0};
    if (!land_may_administer(parcel, actor, 0, error))
        return false;
    const struct request request = {world, parcel, wanted, actor};
    bool is_taken[SETTING_COUNT] = {false};
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        const struct setting *setting = &SETTINGS[i];
        if (!differs(setting, parcel, wanted))
            continue;
        if (!land_may_administer(parcel, actor, setting->powers, error)) {
            outcome->withheld = setting->name;
            continue;
        }
        const char *cause = setting->object ? setting->object(&request) : NULL;
        if (cause)
            return error_set_kind(error, ERROR_REFUSED, "the %s: %s", setting->name, cause);
        is_taken[i] = outcome->has_changed = true;
        outcome->changes_overlay |= setting->is_on_overlay;
    }
    if (outcome->withheld && !outcome->has_changed)
        return false;
    const bool changes_group = !lludp_uuid_equal(parcel->group_id, wanted->group_id);
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (is_taken[i])
            exchange(&SETTINGS[i], parcel, wanted);
    }
    if (changes_group)
        land_use_recount(world);
    return true;
}

void land_terms_end_sale(struct parcel *parcel)
{
    parcel->flags &= ~(uint32_t)SALE_FLAGS;
    parcel->sale_price = 0;
    parcel->auction_id = 0;
    parcel->buyer_id = (lludp_uuid){{0}};
}

void land_terms_set_owner(struct parcel *parcel, lludp_uuid owner_id, bool is_group)
{
    if (!is_group || !lludp_uuid_equal(parcel->group_id, owner_id)) {
        land_access_clear(parcel);
        parcel->flags &= ~ACCESS_FLAGS;
    }
    land_terms_end_sale(parcel);
    parcel->flags &= ~(uint32_t)(DEED_FLAGS | PARCEL_USE_PASS_LIST | PARCEL_SHOW_DIRECTORY);
    parcel->owner_id = owner_id;
    parcel->group_id = is_group ? owner_id : (lludp_uuid){{0}};
    parcel->is_group_owned = is_group;
    parcel->status = PARCEL_STATUS_LEASED;
    parcel->claimed_unix_s = clock_unix_s();
}

void land_terms_pass(struct world *world, struct parcel *parcel, lludp_uuid owner_id, bool is_group)
{
    land_terms_set_owner(parcel, owner_id, is_group);
    land_use_recount(world);
}

bool land_terms_may_deed(const struct parcel *parcel, const struct actor *actor,
                         lludp_uuid group_id, struct error *error)
{
    if (parcel->is_group_owned)
        return error_set_kind(error, ERROR_REFUSED, "a group owns it already");
    if (lludp_uuid_is_null(group_id) || !lludp_uuid_equal(group_id, parcel->group_id))
        return error_set_kind(error, ERROR_REFUSED, "it is not set to that group");
    if (actor->god_level > 0)
        return true;
    if (!actor_has_powers(actor, group_id, POWER_DEED_LAND))
        return error_set_kind(error, ERROR_REFUSED, "you may not deed land to that group");
    return land_is_held_by(parcel, actor, 0) || parcel->flags & PARCEL_ALLOW_DEED_TO_GROUP ||
           error_set_kind(error, ERROR_REFUSED, "its owner does not allow that");
}
