/* Putting attachments on from the inventory, and taking them off.
 *
 * Items are read and parsed on a pool, a new attachment point is committed to its item, and only
 * then are they put on. Functions that take a `db` block; the others are for the region's thread.
 */
#pragma once

#include "grid/inventory.h"
#include "region/state.h"

struct attachment_place {
    uint8_t point; /* one that does not exist means where it was last worn */
    bool replaces; /* what is on that point */
};

/* One item on its way. */
struct garment {
    lludp_uuid item_id; /* or a link to it */
    struct attachment_place place;
    struct object *object; /* once loaded; NULL if it was refused */
    bool has_new_point;
    struct kept_item *changed_item; /* once that point is stored */
};

/* One request. It starts as zeros but for the owner. */
struct wearing {
    lludp_uuid owner_id;
    struct garment *garments;
    size_t count;
    /* One item's refusal does not stop the others. This is the first. */
    bool has_refusal;
    struct error refusal;
};

void wearing_add(struct wearing *wearing, lludp_uuid item_id, struct attachment_place place);
/* Adds the objects that the Current Outfit folder links to. */
bool wearing_add_outfit(struct db *db, struct wearing *wearing, struct error *error);

void wearing_load(struct db *db, struct wearing *wearing);

bool wearing_has_new_points(const struct wearing *wearing);
/* Inside a transaction. */
bool wearing_save_points(struct db *db, struct wearing *wearing, struct error *error);

/* Items that the agent wears already stay as they are. */
void wearing_put_on(struct region *region, struct agent *agent, struct wearing *wearing);
void wearing_free(struct wearing *wearing);

/* ERROR_REFUSED while what it wears may be claimed by another region, or has been. */
bool wearing_may_change(const struct agent *agent, struct error *error);

/* Takes a prepared object, also when it fails. */
bool wearing_attach(struct region *region, struct agent *agent, struct object *object,
                    bool replaces, struct error *error);
/* Saves its edits, and destroys the attachment. */
void wearing_take_off(struct region *region, struct object *attachment);
