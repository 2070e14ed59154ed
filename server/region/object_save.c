#include "region/object_save.h"

#include "region/object_items.h"
#include "region/state.h"
#include "region/storage.h"
#include "region/storage_form.h"

bool object_save_begin(const struct region *region, const struct object *object,
                       struct object_save *save, struct error *error)
{
    *save = (struct object_save){.hold = region->hold, .copy = object_copy(object, error)};
    if (object->wearer)
        save->item_id = object->item_id;
    return save->copy;
}

static bool write_row(struct db *db, const struct object_save *save, struct error *error)
{
    struct object_snapshot snapshot = {.id = object_root(save->copy)->id,
                                       .owner_id = save->copy->owner_id};
    stored_object_encode(&snapshot.record, save->copy);
    const bool is_written = (!snapshot.record.failed || error_no_memory(error)) &&
                            storage_update_objects(db, &save->hold, &snapshot, 1, error);
    buffer_free(&snapshot.record);
    return is_written && (db_changed_rows(db) == 1 ||
                          error_set_kind(error, ERROR_NOT_FOUND, "it is no longer in the region"));
}

bool object_save_write(struct db *db, struct object_save *save, struct error *error)
{
    if (lludp_uuid_is_null(save->item_id))
        return write_row(db, save, error);
    /* The wearer may have logged in again, and changed it, since the region was lost. */
    return regions_check_hold(db, &save->hold, error) &&
           object_item_replace(db, save->copy, save->item_id, &save->item, error);
}
