/* The edits that one message asks for. They share a commit, but each stands or falls alone.
 *
 * A viewer applies most edits to its own picture without waiting. After a refusal it is therefore
 * sent what is true, and the folders concerned get versions beyond any that it has counted. */
#pragma once

#include "grid/inventory.h"
#include "viewer/subjects.h"

/* A viewer counts its own edit, and then the message that undoes it. */
enum { VERSIONS_OF_REFUSAL = 2 };

struct edit {
    const struct edit_kind *kind;
    lludp_uuid owner_id;
    uint32_t callback_id;
    lludp_uuid holder_id; /* of what is copied */
    /* What was asked for, and what is stored afterwards. A kind uses one member of both. */
    union {
        struct kept_item item;
        struct kept_folder folder;
    } wanted, stored;
    bool has_stored;    /* `stored` is filled, and the viewer needs it */
    bool is_unfinished; /* it is applied again in another commit */
    bool is_refused;
};

typedef bool edit_step(struct db *db, struct edit *edit, struct error *error);

struct edit_kind {
    const char *action; /* follows "Cannot" */
    edit_step *apply;
    edit_step *after_refusal; /* in the same transaction; may be NULL */
    /* After the commit, also of a refusal; may be NULL. */
    void (*answer)(lludp_client *client, const struct edit *edit);
    bool is_slow; /* and so ends its commit */
};

struct batch;

/* NULL without memory, of which the user is told. */
struct batch *batch_create(const struct frontend *frontend, lludp_client *client, size_t capacity);
struct edit *batch_add(struct batch *batch, const struct edit_kind *kind);
/* Takes the batch. */
void batch_start(lludp_client *client, struct batch *batch);

/* RemoveInventoryObjects names both folders and items. */
void batch_add_item_removal(struct batch *batch, lludp_uuid item_id);
