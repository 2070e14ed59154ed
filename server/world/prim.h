/* Prims, and the objects (linksets) that they form.
 *
 * A region holds very many, so a prim's text and packed bytes share one allocation in which an
 * empty field takes no room. They are reached through prim_bytes() and prim_text(). */
#pragma once

#include <lludp/entity.h>

#include <sys/queue.h>

#include "base/error.h"
#include "base/permissions.h"
#include "world/prim_grid.h"

enum {
    OBJECT_MAX_PRIMS = 8192,
    PRIM_MAX_ITEMS = 10000,
    OBJECT_MAX_ITEMS = 20000,  /* so that it fits in an asset; an imported one may have more */
    PRIM_MAX_TEXT_BYTES = 254, /* any name, description, hover text or URL: what a message holds */
    PRIM_MAX_SIZE_M = 8192,    /* also how far a child may be from its root */
    PRIM_MAX_SPIN_RAD_PER_S = 1000000,
    PRIM_MAX_WIRE_FIELD_BYTES = 1024,
    PRIM_MAX_ANIMATIONS = 64,
    PRIM_MAX_MATERIAL_OVERRIDES = 45,
};

/* These numbers are stored: add at the end only. */
enum prim_field {
    PRIM_NAME,
    PRIM_DESCRIPTION,
    PRIM_HOVER_TEXT,
    PRIM_SIT_NAME,
    PRIM_TOUCH_NAME,
    PRIM_MEDIA_URL,
    /* As on the wire. */
    PRIM_TEXTURE_ENTRY,
    PRIM_TEXTURE_ANIM,
    PRIM_EXTRA_PARAMS,
    PRIM_PARTICLES,
    /* An id, then gain and radius as floats, then a byte of flags. */
    PRIM_SOUND,
    /* For each: an id, then the name of its item, ending in a NUL. */
    PRIM_ANIMATIONS,
    /* For each: a face, then a map in LLSD notation, ending in a NUL. */
    PRIM_MATERIAL_OVERRIDES,
    /* The floats of a struct sit_target. */
    PRIM_SIT_TARGET,
    /* See media.h. */
    PRIM_FACE_MEDIA,
    /* The floats of a struct prim_physics; empty for the defaults. */
    PRIM_PHYSICS,
    PRIM_FIELD_COUNT,
};

/* All relative to the prim. */
struct sit_target {
    lludp_vec3 position;
    lludp_quat rotation;
    lludp_vec3 camera_eye, camera_focus; /* for whoever sits on the prim; zeros leave it alone */
};

static inline bool sit_target_is_set(const struct sit_target *target)
{
    const lludp_vec3 at = target->position;
    const lludp_quat turn = target->rotation;
    return at.x != 0 || at.y != 0 || at.z != 0 || turn.x != 0 || turn.y != 0 || turn.z != 0;
}

/* What a prim collides as. The numbers are the protocol's. */
enum physics_shape { PHYSICS_SHAPE_PRIM, PHYSICS_SHAPE_NONE, PHYSICS_SHAPE_CONVEX_HULL };

struct prim_physics {
    float density_kg_per_m3;  /* 1 to 22,587 */
    float friction;           /* 0 to 255 */
    float restitution;        /* 0 to 1 */
    float gravity_multiplier; /* -1 to 28 */
};

/* Something in a prim's contents. It belongs to the object's owner. */
struct prim_item {
    lludp_uuid id;
    lludp_uuid asset_id;
    lludp_uuid creator_id, last_owner_id, group_id;
    lludp_uuid kept_id;
    char *name, *description; /* owned; never NULL once the object is in a world */
    int64_t created_unix_s;
    struct permissions permissions;
    uint32_t flags;
    int8_t asset_type, inventory_type;
    bool is_stopped; /* a script that is not meant to run */
};

struct prim {
    struct object *object;
    uint8_t *fields;
    struct prim_item *items;
    int64_t created_unix_s;

    lludp_uuid id;
    uint32_t local_id;
    uint32_t crc;
    lludp_vec3 position; /* of a root, in the region; of a child, relative to the root */
    lludp_quat rotation; /* likewise */
    lludp_vec3 scale;
    lludp_vec3 spin_rad_per_s;
    uint32_t flags; /* those LLUDP_OBJECT_... that do not depend on who looks */

    lludp_uuid creator_id, last_owner_id;
    /* Names what an archive said about it that the server does not interpret; see storage.h. */
    lludp_uuid kept_id;
    struct permissions permissions;
    uint32_t category;
    int32_t sale_price;
    uint32_t contents_serial;
    uint16_t item_count;

    lludp_shape shape;
    uint8_t pcode;
    uint8_t state; /* the species of a tree or grass */
    uint8_t material;
    uint8_t click_action;
    uint8_t sale_type;
    uint8_t physics_shape; /* enum physics_shape; a root's is never NONE */
    uint8_t text_color[4]; /* red, green, blue, opacity */

    /* The rest is not stored, nor copied. */
    struct grid_place place;              /* while it is in a world; see space.h */
    uint16_t selection_count, hold_count; /* see region/selections.h */
    bool is_offered;                      /* likewise */
};

struct object {
    struct prim **prims; /* in link order, the root first */
    uint32_t prim_count;
    lludp_uuid owner_id; /* null only while the estate has no owner */
    lludp_uuid group_id;
    lludp_uuid kept_id;
    /* Where it is worn, or was last; 0 if never. */
    uint8_t attachment_point;
    lludp_vec3 attachment_offset;
    int64_t rezzed_unix_s; /* when it came onto its parcel; 0 spares it from auto-return */

    /* The rest is not stored. */
    bool is_reserved;      /* see region/objects.h */
    bool is_leaving;       /* reserved only to be removed */
    bool is_in_transit;    /* to a neighbour, so that viewers are told nothing of it */
    uint32_t world_index;  /* in its world's `objects` */
    struct parcel *parcel; /* where it is counted, as what and with how many; see land_use.h */
    uint8_t parcel_share;
    uint16_t counted_prims;
    struct avatar *wearer; /* NULL unless it is an attachment */
    struct object *next_worn;
    lludp_uuid item_id; /* that it was made from: the wearer's, or one in the prim `holder_id` */
    lludp_uuid holder_id;
    lludp_uuid folder_id; /* of the item that it was rezzed from, to which viewers take it back */
    lludp_time_ms expires_ms; /* 0 unless it is temporary */
    float overshoot_m[2];     /* how far past the edge a new one is to go; see region/convoys.h */
    bool is_unsaved;
    bool is_seat;      /* see crowd_mark_seats() */
    float collider_ms; /* the time spent moving it as a rigid body, for the list of top colliders */
    TAILQ_ENTRY(object) among_unsaved;
};

static inline struct prim *object_root(const struct object *object)
{
    return object->prims[0];
}

static inline bool prim_is_root(const struct prim *prim)
{
    return object_root(prim->object) == prim;
}

/* These are a whole object's: the root's count. */
enum { OBJECT_WIDE_FLAGS = LLUDP_OBJECT_PHYSICAL | LLUDP_OBJECT_PHANTOM | LLUDP_OBJECT_TEMPORARY };

static inline bool object_has_flag(const struct object *object, uint32_t flag)
{
    return (object_root(object)->flags & flag) != 0;
}

/* Whether someone who may move it has any of its prims selected, so that it must keep still. */
bool object_is_held(const struct object *object);

/* What these return lasts until the prim's next prim_set_field(). */

lludp_bytes prim_bytes(const struct prim *prim, enum prim_field field);
/* Of the fields up to PRIM_MEDIA_URL. Never NULL. */
const char *prim_text(const struct prim *prim, enum prim_field field);
lludp_sound prim_sound(const struct prim *prim);
/* Its rotation is a unit, also if the prim has none. */
struct sit_target prim_sit_target(const struct prim *prim);
struct prim_physics prim_physics(const struct prim *prim);
/* These fill `out` and return the count. */
size_t prim_animations(const struct prim *prim, lludp_animation out[PRIM_MAX_ANIMATIONS]);
size_t prim_material_overrides(const struct prim *prim,
                               lludp_material_override out[PRIM_MAX_MATERIAL_OVERRIDES]);

/* In the contents of all its prims. */
size_t object_item_count(const struct object *object);

/* Whether the root's extra parameters make it an animated mesh. */
bool object_is_animated_mesh(const struct object *object);

/* Copies `value`; text comes without its NUL. A value that viewers could not use is ERROR_REFUSED,
 * and changes nothing. */
bool prim_set_field(struct prim *prim, enum prim_field field, lludp_bytes value,
                    struct error *error);

struct field_value {
    enum prim_field field;
    lludp_bytes value;
};

/* Sets all of these distinct fields, or none. */
bool prim_set_fields(struct prim *prim, const struct field_value *values, size_t count,
                     struct error *error);

/* Replaces them all. */
bool prim_copy_fields(struct prim *prim, const struct prim *original, struct error *error);

/* These fail as prim_set_field() does. */
bool prim_set_physics(struct prim *prim, struct prim_physics physics, struct error *error);
bool prim_set_sit_target(struct prim *prim, const struct sit_target *target, struct error *error);

/* What the field is called in a message, such as "hover text". */
const char *prim_field_name(enum prim_field field);

/* Building an object outside any world. Those that return a pointer give NULL on failure. */

struct object *object_create(struct error *error);
/* All that is stored of it, ids included; see object_renew_ids(). */
struct object *object_copy(const struct object *object, struct error *error);
/* The same in steps: without its prims, and then a prim at a time. */
struct object *object_create_like(const struct object *original, struct error *error);
struct prim *object_add_copy(struct object *object, const struct prim *original,
                             struct error *error);
/* One that no object lists. */
void prim_destroy(struct prim *prim);
/* With its prims. Takes NULL. */
void object_destroy(struct object *object);
/* Appends a prim that is all zeros. */
struct prim *object_add_prim(struct object *object, struct error *error);
/* Appends an item that is all zeros. The prim's earlier items may move. */
struct prim_item *prim_add_item(struct prim *prim, struct error *error);

/* Gives every prim a new id, and leaves its local id and CRC to be drawn. */
void object_renew_ids(struct object *object);

/* NULL if the prim holds no such item. */
struct prim_item *prim_find_item(const struct prim *prim, lludp_uuid id);

/* Refuses numbers that are not finite or out of range. Normalises rotations, and sets the flag
 * LLUDP_OBJECT_INVENTORY_EMPTY. A size of zero is allowed: real content has it. */
bool object_check(struct object *object, struct error *error);
