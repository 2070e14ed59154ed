/* The model host: a scene of prims, avatars and terrain, kept as a careful embedder would. */
#pragma once

#include "lib/sim/picture.h"

#include <lludp/host.h>

struct sim;
struct viewer;

enum { PATCHES_MAX = 32, WARNING_SIZE = 256 };

struct thing {
    uint32_t local_id;
    bool present;
    lludp_entity entity;
    const char *name;
    unsigned descriptions; /* how often the library has asked */
};

struct host_scene {
    struct thing *things[LOCAL_ID_LIMIT];
    uint32_t highest_id;
    uint32_t last_crc;
    float patch_lift_m[PATCHES_MAX][PATCHES_MAX]; /* added to the heights of patch [x][y] */
    uint8_t overlay_version;
    unsigned patches_read;
    unsigned queued_events;
    const char *last_event;
    char last_warning[WARNING_SIZE];
};

/* The callbacks, which expect the simulation as their context. Terrain is left out. */
lludp_host scene_host(void);
void scene_terrain_patch(unsigned x, unsigned y, float heights[LLUDP_PATCH_SAMPLES], void *context);
void scene_parcel_overlay(const lludp_client *client, unsigned chunk,
                          uint8_t cells[LLUDP_OVERLAY_CELLS], void *context);
/* Subscribes to arrivals and departures, to add and remove avatars. */
void scene_attend(struct sim *sim);

/* NULL unless it is present. */
struct thing *scene_at(const struct sim *sim, uint32_t local_id);
/* A prim's full id holds its local id. */
uint32_t scene_local_id_of(lludp_uuid id);
/* The next child of `parent` after the local id `*cursor`, which starts at 0. */
struct thing *scene_next_child(const struct sim *sim, const struct thing *parent, uint32_t *cursor);

/* A cacheable box that the library does not know yet, so that a test can alter it first. */
struct thing *scene_draft(struct sim *sim, const struct thing *parent, lludp_vec3 position);
struct thing *scene_add(struct sim *sim, struct thing *draft);
struct thing *scene_add_prim(struct sim *sim, const struct thing *parent, lludp_vec3 position);
struct thing *scene_add_avatar(struct sim *sim, lludp_uuid agent_id, lludp_vec3 position);
struct thing *scene_add_attachment(struct sim *sim, const struct thing *wearer, uint8_t point);
/* Boxes with random textures, all over a 256 m region. */
void scene_scatter(struct sim *sim, unsigned count);

/* These take a new CRC, and tell the library what the test has done to `thing->entity`. */
void scene_changed(struct sim *sim, struct thing *thing, unsigned changes);
void scene_moved(struct sim *sim, struct thing *thing);

/* With its child prims and attachments. Those who sit on it stand up first. */
void scene_remove(struct sim *sim, struct thing *thing);

lludp_uuid scene_random_id(struct sim *sim);
lludp_bytes scene_random_bytes(struct sim *sim, size_t size);
/* These alter `entity` at random. The first leaves identity, place and links alone. */
void scene_decorate(struct sim *sim, lludp_entity *entity);
void scene_animate(struct sim *sim, lludp_entity *entity, size_t count);
void scene_dress(struct sim *sim, lludp_entity *entity);
void scene_override_materials(struct sim *sim, lludp_entity *entity, size_t count);
lludp_quat scene_random_rotation(struct sim *sim);
