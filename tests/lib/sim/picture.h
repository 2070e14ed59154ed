/* What a viewer believes the region holds: its objects and its object cache, under the rules of
 * Firestorm 7.2.
 *
 * - A compressed block only fills the cache. The object is built when the camera sees it, and may
 *   be taken down again. Building sets no linear velocity, and a spin only if there is one.
 * - An entry read from disk is dormant until a probe names its CRC. A compressed block with the
 *   same CRC wakes it without placing it, so that it is never built.
 * - A full or terse update builds a woken entry, and its waiting children, and puts them to sleep.
 * - A kill is ignored for what is not built. It takes child prims down and unseats avatars. The
 *   children's entries go to sleep only if the root's own entry was awake.
 * - A child whose parent is not built is an orphan, and joins that parent at its next update. */
#pragma once

#include "lib/sim/arena.h"
#include "lib/sim/layouts.h"
#include "support/testing.h"

enum { LOCAL_ID_LIMIT = 1 << 14 };

enum entry_state {
    ENTRY_NONE,
    ENTRY_DORMANT,
    ENTRY_STRANDED,    /* awake, but in no list that would build it */
    ENTRY_ORPHAN,      /* awake, until something is heard of its parent */
    ENTRY_WITH_PARENT, /* awake, until its parent's entry is built */
    ENTRY_READY,
    ENTRY_SHOWN,
};

/* Everything that is known under one local id. */
struct known {
    bool built;
    bool built_by_update;
    struct description object; /* its parent id is the parent that it is joined to */
    uint32_t awaited_parent;
    bool orphan; /* and so invisible */
    uint32_t latest_sequence;
    lludp_bytes appearance, animations, overrides; /* the last message of each kind */

    enum entry_state entry_state;
    struct description entry;
    uint32_t entry_parent;
    lludp_bytes cached_overrides;

    bool named_as_parent; /* spares the search for the children of anything else */
};

struct picture {
    struct arena *arena;
    lludp_uuid agent_id;
    uint32_t highest_id;
    struct known *known[LOCAL_ID_LIMIT];
};

enum probe_result { PROBE_ABSENT, PROBE_OTHER_CRC, PROBE_HIT };

struct known *picture_at(struct picture *picture, uint32_t local_id);
/* NULL unless it is built. */
struct known *picture_find(struct picture *picture, lludp_uuid id);
/* Built, and joined to a parent that is visible too. */
bool picture_shows(struct picture *picture, uint32_t local_id);

void picture_take_full(struct picture *picture, const struct description *full, uint32_t sequence);
void picture_take_compressed(struct picture *picture, const struct description *prim,
                             uint32_t sequence);
void picture_take_terse(struct picture *picture, const struct terse *terse, uint32_t sequence);
enum probe_result picture_take_probe(struct picture *picture, struct probe probe);
void picture_take_kill(struct picture *picture, uint32_t local_id);
/* Empty clears them. */
void picture_take_overrides(struct picture *picture, uint32_t local_id, lludp_bytes overrides);

/* One frame, in which the camera sees each cached linkset with the chance `attention`. */
void picture_draw(struct picture *picture, struct dice *dice, double attention);

/* The cache as it is written at logout and read at the next login. */
void picture_load_cache(struct picture *picture, const struct picture *earlier);
void picture_drop_cache(struct picture *picture);
bool picture_has_cache(const struct picture *picture);
