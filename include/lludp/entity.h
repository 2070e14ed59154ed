/* Prims and avatars. The host says what exists and what changed; the library asks for the details
 * when it needs them, encodes them once, and keeps every viewer's picture up to date.
 *
 * A local id names an entity. It is not 0, and is never given to another entity while the region
 * keeps its cache id. */
#ifndef LLUDP_ENTITY_H
#define LLUDP_ENTITY_H

#include <lludp/types.h>

LLUDP_BEGIN_API

typedef struct lludp_region lludp_region;

enum {
    LLUDP_PCODE_PRIM = 9,
    LLUDP_PCODE_AVATAR = 47,
    LLUDP_PCODE_GRASS = 95,
    LLUDP_PCODE_NEW_TREE = 111,
    LLUDP_PCODE_TREE = 255,
};

enum { LLUDP_FIRST_HUD_POINT = 31, LLUDP_LAST_HUD_POINT = 38 };

/* What a viewer is told about a prim, and about its own rights over it. */
enum {
    LLUDP_OBJECT_PHYSICAL = 1 << 0,
    LLUDP_OBJECT_CREATE_SELECTED = 1 << 1,
    LLUDP_OBJECT_MODIFY = 1 << 2,
    LLUDP_OBJECT_COPY = 1 << 3,
    LLUDP_OBJECT_HAS_OWNER = 1 << 4,
    LLUDP_OBJECT_YOURS = 1 << 5,
    LLUDP_OBJECT_SCRIPTED = 1 << 6,
    LLUDP_OBJECT_TOUCHABLE = 1 << 7,
    LLUDP_OBJECT_MOVE = 1 << 8,
    LLUDP_OBJECT_TAKES_MONEY = 1 << 9,
    LLUDP_OBJECT_PHANTOM = 1 << 10,
    LLUDP_OBJECT_INVENTORY_EMPTY = 1 << 11,
    LLUDP_OBJECT_VOLUME_DETECT = 1 << 14,
    LLUDP_OBJECT_IN_SEARCH = 1 << 15,
    LLUDP_OBJECT_ALLOWS_DROP = 1 << 16,
    LLUDP_OBJECT_TRANSFER = 1 << 17,
    LLUDP_OBJECT_GROUP_OWNED = 1 << 18,
    LLUDP_OBJECT_OWNER_MAY_MODIFY = 1 << 28,
    LLUDP_OBJECT_TEMPORARY = 1 << 29,
};

/* The packed integers of the protocol. A box is path_curve 0x10, profile_curve 1, both scales 100
 * and all else 0. */
typedef struct lludp_shape {
    uint16_t path_begin, path_end;
    uint16_t profile_begin, profile_end, profile_hollow;
    uint8_t path_curve, profile_curve;
    uint8_t path_scale_x, path_scale_y;
    int8_t path_shear_x, path_shear_y;
    int8_t path_twist, path_twist_begin;
    int8_t path_radius_offset;
    int8_t path_taper_x, path_taper_y;
    uint8_t path_revolutions;
    int8_t path_skew;
} lludp_shape;

/* Relative to the parent, if there is one. Every number is finite, and the rotation is a unit. */
typedef struct lludp_motion {
    lludp_vec3 position;
    lludp_quat rotation;
    lludp_vec3 velocity;
    lludp_vec3 acceleration;
    lludp_vec3 angular_velocity;
    lludp_vec4 collision_plane; /* avatars: the ground under the feet, or zeros */
    uint8_t agent_state;        /* avatars: AgentUpdate's State (typing, editing) */
} lludp_motion;

typedef struct lludp_sound {
    lludp_uuid id;
    float gain;
    float radius_m;
    uint8_t flags;
} lludp_sound;

typedef struct lludp_animation {
    lludp_uuid id;
    int32_t sequence;     /* a new number restarts it */
    lludp_uuid source_id; /* the object that started it, if any; told only to the avatar itself */
} lludp_animation;

typedef struct lludp_material_override {
    uint8_t face;
    const char *notation; /* the override as a map in LLSD notation */
} lludp_material_override;

/* What the host's `describe` fills in. It starts as zeros, and NULL text is empty. What it points
 * to must last until the next call of `describe` or until the library returns to the host. */
typedef struct lludp_entity {
    lludp_uuid id;
    uint8_t pcode;
    uint32_t parent_id; /* the linkset's root, an attachment's wearer or an avatar's seat */
    lludp_motion motion;
    lludp_vec3 scale;

    uint32_t crc;    /* any number that is new with every change, movement included */
    bool cacheable;  /* lasting and at rest, so worth a place in viewers' disk caches */
    bool in_transit; /* of a root: crossing to another region, so that nothing is sent about it */

    lludp_uuid owner_id;
    uint32_t flags;       /* LLUDP_OBJECT_... for everyone */
    uint32_t owner_flags; /* added for the owner */

    lludp_shape shape;
    uint8_t material;
    uint8_t click_action;
    uint8_t species;           /* trees and grass */
    lludp_bytes texture_entry; /* an avatar's holds its bakes */
    lludp_bytes texture_anim;
    lludp_bytes extra_params;
    lludp_bytes particles;
    const char *text;
    uint8_t text_color[4]; /* red, green, blue, alpha */
    const char *media_url;
    lludp_sound sound;
    const lludp_material_override *material_overrides;
    size_t material_override_count;

    uint8_t attachment_point; /* on every prim of an attachment */
    lludp_uuid attachment_item_id;
    bool taken_off; /* of an attachment's root: its wearer does not list it at present */

    bool animated_mesh; /* on every prim of such a linkset */
    const lludp_animation *animations;
    size_t animation_count;

    const char *first_name;
    const char *last_name;
    const char *title;
    lludp_bytes visual_params; /* no appearance is sent while this is empty */
    float hover_height_m;
    /* May grow. */
} lludp_entity;

enum {
    LLUDP_CHANGED_DESCRIPTION = 1 << 0, /* anything that the others do not cover */
    LLUDP_CHANGED_TEXTURES = 1 << 1,    /* a prim's texture entry */
    LLUDP_CHANGED_ANIMATIONS = 1 << 2,
    LLUDP_CHANGED_APPEARANCE = 1 << 3, /* an avatar's bakes, visual parameters or hover height */
    LLUDP_CHANGED_MATERIALS = 1 << 4,  /* a prim's material overrides */
};

/* `handle` is what `describe` will be given, at once and whenever needed until the entity is
 * removed. Add parents before their children: an entity whose parent is missing is not shown until
 * it is described again. LLUDP_FULL past `max_entities`; LLUDP_INVALID for an id in use. */
lludp_status lludp_entity_add(lludp_region *region, uint32_t local_id, void *handle);

/* Changes to one entity merge, so calling this often costs little. */
lludp_status lludp_entity_changed(lludp_region *region, uint32_t local_id, unsigned changes);

/* Call at every step of the simulation. Viewers extrapolate, so an update goes out only when their
 * guess has drifted from the truth; the place where an entity comes to rest always does. */
lludp_status lludp_entity_moved(lludp_region *region, uint32_t local_id, const lludp_motion *motion,
                                lludp_time_ms now);

/* The handle is not used again. Children are not removed with their parent. Viewers keep a linkset
 * that is removed `in_transit`, its children first, if another region has described it to them. */
lludp_status lludp_entity_remove(lludp_region *region, uint32_t local_id);

/* Where one viewer looks from. */
typedef struct lludp_viewpoint {
    lludp_vec3 camera;
    lludp_vec3 direction; /* a unit vector */
    lludp_vec3 avatar;
    float draw_distance_m;
    /* May grow. */
} lludp_viewpoint;

/* One linkset or avatar, or a group of linksets of like size that stand close together. */
typedef struct lludp_subject {
    lludp_vec3 low, high; /* the box that holds their centres */
    float radius_m;       /* of the largest */
    bool avatar;          /* an avatar or an attachment */
    /* May grow. */
} lludp_subject;

/* How far away the subject seems, in metres; the lowest goes first. It weighs distance, size and
 * the direction of view. */
float lludp_default_priority_sized(const lludp_viewpoint *viewpoint, size_t viewpoint_size,
                                   const lludp_subject *subject, size_t subject_size);
static inline float lludp_default_priority(const lludp_viewpoint *viewpoint,
                                           const lludp_subject *subject)
{
    return lludp_default_priority_sized(viewpoint, sizeof *viewpoint, subject, sizeof *subject);
}

LLUDP_END_API

#endif
