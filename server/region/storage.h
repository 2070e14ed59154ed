/* A region's world in the database. These functions block, and every write checks the hold. */
#pragma once

#include "base/buffer.h"
#include "grid/regions.h"
#include "world/world.h"

/* The world, ready to run: its land is covered, and its first id limits are committed. A region
 * with nothing stored becomes a fresh one, and whatever has no owner passes to the estate's owner,
 * if there is one; both are stored. NULL on failure. */
struct world *storage_load(struct db *db, const struct region_record *region,
                           const struct region_hold *hold, struct error *error);

/* The world as it is stored at one moment, or a fresh one, to be looked at; and in `region` its
 * record. It needs no hold and writes nothing. NULL on failure. */
struct world *storage_read(struct db *db, const char *region_name, struct region_record *region,
                           struct error *error);

/* For a reader that needs only one object at a time. Both run inside the caller's snapshot. */

/* As storage_read(), but with no objects. */
struct world *storage_read_land(struct db *db, const struct region_record *region,
                                struct error *error);
/* The object is in no world, and lasts for the call. Returning false fails the whole visit. */
typedef bool storage_visitor(const struct object *object, void *context, struct error *error);
bool storage_visit_objects(struct db *db, lludp_uuid region_id, storage_visitor *visit,
                           void *context, struct error *error);

/* Part of every write that may change how the region looks from above. */
bool storage_raise_revision(struct db *db, lludp_uuid region_id, struct error *error);

/* Commits what world_needs_id_limits() asked for. */
bool storage_save_id_limits(struct db *db, const struct region_hold *hold,
                            struct id_counters limits, struct error *error);

/* Stores `world` in place of all that the region held, size included, in one transaction. It is
 * for a world that is not running. */
bool storage_replace(struct db *db, const struct region_hold *hold, const struct world *world,
                     struct error *error);

/* Inside the caller's transaction, which has checked the hold. */
bool storage_erase(struct db *db, lludp_uuid region_id, struct error *error);

/* One object of a running world, inside the caller's transaction; see objects.h. Only this makes a
 * row: a save of changes must never insert, or a late one would bring back a removed object. */
bool storage_insert_object(struct db *db, const struct region_hold *hold,
                           const struct object *object, struct error *error);
/* ERROR_NOT_FOUND if it has no row. */
bool storage_delete_object(struct db *db, const struct region_hold *hold,
                           const struct object *object, struct error *error);

/* An object as it was at one moment, for another thread to save. */
struct object_snapshot {
    lludp_uuid id, owner_id;
    struct buffer record; /* from stored_object_encode() */
};

/* Inside the caller's transaction. One that has no row any more is passed over. */
bool storage_update_objects(struct db *db, const struct region_hold *hold,
                            const struct object_snapshot *snapshots, size_t count,
                            struct error *error);

/* Full ids are unique across regions, since a viewer may see several at once. */
bool storage_prim_is_elsewhere(struct db *db, lludp_uuid region_id, lludp_uuid prim_id,
                               bool *is_elsewhere, struct error *error);

/* The elements of an archive that the server does not interpret stay here, as XML. Their id is a
 * hash of the text, so that equal text is stored once and a copy of a prim need only copy the id.
 * Empty text has the null id. Like assets, they are stored before the rows that name them. */
lludp_uuid storage_kept_id(lludp_bytes xml);
bool storage_save_kept(struct db *db, lludp_uuid kept_id, lludp_bytes xml, struct error *error);
/* Appends it to `xml`. */
bool storage_load_kept(struct db *db, lludp_uuid kept_id, struct buffer *xml, struct error *error);
