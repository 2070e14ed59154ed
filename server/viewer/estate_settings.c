/* The methods that change one region's settings: the Region, Debug and Terrain tabs, and the
 * telehub. Each edits a copy of the settings, which takes effect whole or not at all. */
#include <stdlib.h>

#include "grid/assets.h"
#include "region/stewardship.h"
#include "viewer/alerts.h"
#include "viewer/estate.h"
#include "world/telehub.h"

/* After a refusal the viewer is sent what is true, which puts its window back. */
static bool conclude(const struct method *method, bool is_read, const struct settings *wanted,
                     struct error *error)
{
    if (is_read && stewardship_set(method->region, method->agent, wanted, error))
        return true;
    region_info_send(method->region, method->client);
    return false;
}

struct switch_parameter {
    size_t index;
    uint32_t flag; /* 0 ends a list */
    bool is_inverted;
};

static bool read_switches(const struct method *method, const struct switch_parameter *switches,
                          struct settings *wanted, struct error *error)
{
    for (; switches->flag; switches++) {
        bool is_on;
        if (!parameter_flag(method->parameters[switches->index], &is_on, error))
            return false;
        wanted->flags &= ~switches->flag;
        wanted->flags |= is_on != switches->is_inverted ? switches->flag : 0;
    }
    return true;
}

bool estate_choose_maturity(float sim_access, struct settings *wanted, struct error *error)
{
    for (wanted->maturity = 0; wanted->maturity <= MATURITY_ADULT; wanted->maturity++) {
        if ((float)settings_sim_access(wanted) == sim_access)
            return true;
    }
    return error_set_kind(error, ERROR_REFUSED, "there is no such maturity rating");
}

bool method_set_region_info(const struct method *method, struct error *error)
{
    static const struct switch_parameter SWITCHES[] = {{0, SETTING_BLOCK_TERRAFORM, false},
                                                       {1, SETTING_BLOCK_FLY, false},
                                                       {2, SETTING_ALLOW_DAMAGE, false},
                                                       {3, SETTING_BLOCK_LAND_RESALE, true},
                                                       {7, SETTING_RESTRICT_PUSHING, false},
                                                       {8, SETTING_ALLOW_PARCEL_CHANGES, false},
                                                       {0}};
    struct settings wanted = method->region->world->settings;
    float limit, sim_access;
    const bool is_read = read_switches(method, SWITCHES, &wanted, error) &&
                         parameter_number(method->parameters[4], &limit, error) &&
                         stewardship_choose_limit(method->region, limit, &wanted, error) &&
                         parameter_number(method->parameters[5], &wanted.object_bonus, error) &&
                         parameter_number(method->parameters[6], &sim_access, error) &&
                         estate_choose_maturity(sim_access, &wanted, error);
    return conclude(method, is_read, &wanted, error);
}

bool method_set_debug(const struct method *method, struct error *error)
{
    static const struct switch_parameter SWITCHES[] = {{0, SETTING_SKIP_SCRIPTS, false},
                                                       {1, SETTING_SKIP_COLLISIONS, false},
                                                       {2, SETTING_SKIP_PHYSICS, false},
                                                       {0}};
    struct settings wanted = method->region->world->settings;
    return conclude(method, read_switches(method, SWITCHES, &wanted, error), &wanted, error);
}

/* The six parameters about the sun date from before environments, which have replaced them. */
bool method_set_terrain(const struct method *method, struct error *error)
{
    struct settings wanted = method->region->world->settings;
    const bool is_read =
        parameter_number(method->parameters[0], &wanted.water_height_m, error) &&
        parameter_number(method->parameters[1], &wanted.terrain_raise_limit_m, error) &&
        parameter_number(method->parameters[2], &wanted.terrain_lower_limit_m, error) &&
        ((wanted.terrain_lower_limit_m <= 0 && wanted.terrain_raise_limit_m >= 0) ||
         error_set_kind(error, ERROR_REFUSED,
                        "the raise limit cannot be negative, nor the lower limit positive"));
    return conclude(method, is_read, &wanted, error);
}

static bool read_elevation(const char *text, struct settings *wanted, struct error *error)
{
    struct words words;
    int64_t corner;
    return parameter_words(text, 3, &words, error) &&
           parameter_integer(words.each[0], 0, CORNER_COUNT - 1, &corner, error) &&
           parameter_number(words.each[1], &wanted->low_elevation_m[corner], error) &&
           parameter_number(words.each[2], &wanted->high_elevation_m[corner], error);
}

bool method_set_elevations(const struct method *method, struct error *error)
{
    struct settings wanted = method->region->world->settings;
    bool is_read = true;
    for (size_t i = 0; is_read && i < method->call->parameter_count; i++)
        is_read = read_elevation(method->parameters[i], &wanted, error);
    return conclude(method, is_read, &wanted, error);
}

/* Textures and materials come alike, so each asset's type is looked up. */
struct ground_choice {
    struct lookup lookup;
    struct region *region;
    const char *action;
    bool is_chosen[GROUND_LAYER_COUNT];
    lludp_uuid ids[GROUND_LAYER_COUNT];
    enum asset_type types[GROUND_LAYER_COUNT];
};

static bool find_types(struct db *db, void *context, struct error *error)
{
    struct ground_choice *choice = context;
    for (size_t i = 0; i < GROUND_LAYER_COUNT; i++) {
        if (choice->is_chosen[i] &&
            !assets_find_type(db, choice->ids[i], &choice->types[i], error) &&
            error->kind != ERROR_NOT_FOUND)
            return false;
    }
    return true;
}

/* A viewer that is never shown materials repeats the textures beneath them, and so keeps them. What
 * is in use already need not exist: an archive may have come without it. */
static bool choose_layer(const struct ground_choice *choice, size_t layer, bool knows_materials,
                         struct settings *wanted, struct error *error)
{
    const lludp_uuid id = choice->ids[layer];
    const bool is_same_texture = lludp_uuid_equal(id, wanted->ground_textures[layer]);
    if (is_same_texture || choice->types[layer] == ASSET_TEXTURE) {
        wanted->ground_textures[layer] = id;
        if (knows_materials || !is_same_texture)
            wanted->ground_materials[layer] = (lludp_uuid){{0}};
    } else if (choice->types[layer] == ASSET_MATERIAL) {
        wanted->ground_materials[layer] = id;
    } else if (!lludp_uuid_equal(id, wanted->ground_materials[layer])) {
        return error_set_kind(error, ERROR_REFUSED, "there is no texture or material %s",
                              lludp_uuid_format(id).text);
    }
    return true;
}

static void choose_ground(lludp_client *client, const struct lookup *lookup)
{
    const struct ground_choice *choice = (const struct ground_choice *)lookup;
    const bool knows_materials = lludp_client_features(client) & LLUDP_VIEWER_PBR_TERRAIN;
    struct settings wanted = choice->region->world->settings;
    struct error error;
    bool is_read = lookup->succeeded || error_set(&error, "the assets could not be looked up");
    for (size_t i = 0; is_read && i < GROUND_LAYER_COUNT; i++)
        is_read =
            !choice->is_chosen[i] || choose_layer(choice, i, knows_materials, &wanted, &error);
    if (!is_read || !stewardship_set(choice->region, agent_of(client), &wanted, &error))
        alert_refusal(client, choice->action, &error);
}

bool method_set_textures(const struct method *method, struct error *error)
{
    struct ground_choice read = {
        .lookup = {.read = find_types, .reply = choose_ground, .replies_anyway = true},
        .region = method->region,
        .action = method->action};
    for (size_t i = 0; i < method->call->parameter_count; i++) {
        struct words words;
        int64_t layer;
        if (!parameter_words(method->parameters[i], 2, &words, error) ||
            !parameter_integer(words.each[0], 0, GROUND_LAYER_COUNT - 1, &layer, error) ||
            !parameter_id(words.each[1], &read.ids[layer], error))
            return false;
        read.is_chosen[layer] = true;
        read.types[layer] = ASSET_UNKNOWN;
    }
    if (!stewardship_may_look(method->agent, error))
        return false;
    struct ground_choice *choice = malloc(sizeof *choice);
    if (!choice)
        return error_no_memory(error);
    *choice = read;
    lookup_start(method->client, &choice->lookup);
    return true;
}

/* Each part has taken effect as it came. */
bool method_commit_textures(const struct method *method, struct error *error)
{
    region_info_send(method->region, method->client);
    return stewardship_may_look(method->agent, error);
}

static void send_telehub(lludp_client *client, const struct world *world)
{
    const struct telehub *telehub = &world->settings.telehub;
    const struct prim *hub = telehub_prim(world);
    lludp_telehub_info_spawn_point_block spawns[TELEHUB_MAX_SPAWNS];
    for (size_t i = 0; i < telehub->spawn_count; i++)
        spawns[i].spawn_point_pos = telehub->spawns[i];
    lludp_telehub_info info = {.object_name = "", .telehub_rot.w = 1};
    if (hub)
        info =
            (lludp_telehub_info){hub->id, prim_text(hub, PRIM_NAME), hub->position, hub->rotation,
                                 spawns,  telehub->spawn_count};
    lludp_send_telehub_info(client, &info);
}

static const struct object *selected_object(const struct method *method, struct error *error)
{
    const struct prim *prim =
        method->call->parameter_count > 1
            ? parameter_prim(method->parameters[1], method->region->world, error)
            : NULL;
    if (prim && !prim->object->wearer)
        return prim->object;
    error_set_kind(error, ERROR_REFUSED, "no object of this region is selected");
    return NULL;
}

static bool edit_telehub(const struct method *method, struct telehub *telehub, struct error *error)
{
    const char *command = method->parameters[0];
    if (strcmp(command, "delete") == 0) {
        *telehub = (struct telehub){0};
        return true;
    }
    if (strcmp(command, "spawnpoint remove") == 0 && method->call->parameter_count > 1) {
        int64_t index;
        return parameter_integer(method->parameters[1], 0, INT32_MAX, &index, error) &&
               telehub_remove_spawn(telehub, (size_t)index, error);
    }
    const bool connects = strcmp(command, "connect") == 0;
    if (!connects && strcmp(command, "spawnpoint add") != 0)
        return error_set_kind(error, ERROR_REFUSED, "the request is not one for a telehub");
    const struct object *object = selected_object(method, error);
    if (object && connects)
        telehub_connect(telehub, object);
    return object && (connects || telehub_add_spawn(telehub, method->region->world, object, error));
}

bool method_telehub(const struct method *method, struct error *error)
{
    if (!stewardship_may_look(method->agent, error))
        return false;
    struct settings wanted = method->region->world->settings;
    const bool is_done = strcmp(method->parameters[0], "info ui") == 0 ||
                         (edit_telehub(method, &wanted.telehub, error) &&
                          stewardship_set(method->region, method->agent, &wanted, error));
    send_telehub(method->client, method->region->world);
    return is_done;
}
