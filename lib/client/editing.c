#include "client/editing.h"

#include "base/arithmetic.h"
#include "circuit/sequence.h"

#include <stdlib.h>

/* The bits of MultipleObjectUpdate's Type. */
enum { POSITION = 0x01, ROTATION = 0x02, SCALE = 0x04, WHOLE_LINKSET = 0x08, UNIFORM = 0x10 };

/* An id_map cannot hold 0, so this bit is set in the values; those below it are the number. */
#define PRESENT 0x80000000U

static void forget_images(struct editing *editing)
{
    id_map_free(&editing->image_sequences);
    id_map_free(&editing->image_times);
}

static bool is_overtaken(const struct editing *editing, uint32_t local_id, uint32_t sequence,
                         lludp_time_ms now)
{
    uint32_t last = id_map_get(&editing->image_sequences, local_id);
    uint32_t age_ms = ((uint32_t)now - id_map_get(&editing->image_times, local_id)) & ~PRESENT;
    return last && age_ms <= EDITING_MEMORY_MS && !sequence_is_after(sequence, last);
}

size_t editing_gate_images(struct editing *editing, const lludp_object_image *image,
                           uint32_t sequence, lludp_time_ms now,
                           lludp_object_image_object_data fresh[UINT8_MAX])
{
    size_t count = 0;
    for (size_t i = 0; i < image->object_data_count; i++) {
        if (!is_overtaken(editing, image->object_data[i].object_local_id, sequence, now))
            fresh[count++] = image->object_data[i];
    }
    /* Forgetting, here or for lack of memory, risks no more than one stale texture. */
    if (editing->image_times.count + count > IMAGE_PRIMS_MAX)
        forget_images(editing);
    for (size_t i = 0; i < count; i++) {
        if (id_map_set(&editing->image_times, fresh[i].object_local_id, (uint32_t)now | PRESENT))
            (void)id_map_set(&editing->image_sequences, fresh[i].object_local_id,
                             sequence | PRESENT);
    }
    editing->imaged_at = now;
    return count;
}

void editing_drop_de_rez(struct de_rez_set *set)
{
    free(set->objects);
    *set = (struct de_rez_set){0};
}

void editing_expire(struct editing *editing, lludp_time_ms now)
{
    if (editing->image_times.count && now - editing->imaged_at > EDITING_MEMORY_MS)
        forget_images(editing);
    if (!editing->de_rez_sets)
        return;
    bool in_use = false;
    for (struct de_rez_set *set = editing->de_rez_sets;
         set < editing->de_rez_sets + DE_REZ_SETS_MAX; set++) {
        if (now - set->added_at > EDITING_MEMORY_MS)
            editing_drop_de_rez(set);
        in_use |= set->part_count > 0;
    }
    if (!in_use) {
        free(editing->de_rez_sets);
        editing->de_rez_sets = NULL;
    }
}

/* The transaction's set, or an unused one, or NULL. */
static struct de_rez_set *set_for(struct de_rez_set *sets, lludp_uuid transaction_id)
{
    struct de_rez_set *unused = NULL;
    for (struct de_rez_set *set = sets; set < sets + DE_REZ_SETS_MAX; set++) {
        if (set->part_count == 0)
            unused = set;
        else if (lludp_uuid_equal(set->transaction_id, transaction_id))
            return set;
    }
    return unused;
}

lludp_status editing_gather_de_rez(struct editing *editing, const lludp_de_rez_object *part,
                                   lludp_time_ms now, struct de_rez_set **complete)
{
    *complete = NULL;
    editing_expire(editing, now);
    if (!editing->de_rez_sets)
        editing->de_rez_sets = calloc(DE_REZ_SETS_MAX, sizeof *editing->de_rez_sets);
    if (!editing->de_rez_sets)
        return LLUDP_NO_MEMORY;
    struct de_rez_set *set = set_for(editing->de_rez_sets, part->transaction_id);
    if (!set)
        return LLUDP_FULL;
    uint8_t *seen = &set->parts_seen[part->packet_number / 8];
    uint8_t bit = (uint8_t)(1U << part->packet_number % 8U);
    if (*seen & bit)
        return LLUDP_OK;

    lludp_de_rez_object_object_data *objects =
        realloc(set->objects, (set->object_count + part->object_data_count + 1) * sizeof *objects);
    if (!objects)
        return LLUDP_NO_MEMORY;
    for (size_t i = 0; i < part->object_data_count; i++)
        objects[set->object_count++] = part->object_data[i];
    set->objects = objects;
    set->transaction_id = part->transaction_id;
    set->added_at = now;
    *seen |= bit;
    if (++set->part_count >= part->packet_count)
        *complete = set;
    return LLUDP_OK;
}

bool editing_read_transform(const lludp_multiple_object_update_object_data *block,
                            lludp_object_transform *transform)
{
    *transform = (lludp_object_transform){
        .local_id = block->object_local_id,
        .has_position = block->type & POSITION,
        .has_rotation = block->type & ROTATION,
        .has_scale = block->type & SCALE,
        .whole_linkset = block->type & WHOLE_LINKSET,
        .uniform_scale = block->type & UNIFORM,
        .rotation = {.w = 1},
    };
    lludp_reader reader = lludp_reader_of(block->data);
    if (transform->has_position)
        transform->position = lludp_read_vec3(&reader);
    if (transform->has_rotation)
        transform->rotation = lludp_read_quat(&reader);
    if (transform->has_scale)
        transform->scale = lludp_read_vec3(&reader);
    return !reader.failed && vec3_is_finite(transform->position) &&
           quat_is_finite(transform->rotation) && vec3_is_finite(transform->scale);
}
