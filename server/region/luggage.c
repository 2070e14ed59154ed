/* The stored form of luggage, in the records of storage_record.h:
 *
 *     version U8 | luggage record | a record for each animation, the gait's first |
 *     for each attachment: its record | that many bytes of a stored object
 *
 * It lasts for seconds, but servers of two versions may share a world. */
#include "region/luggage.h"

#include "region/storage_form.h"
#include "region/storage_record.h"
#include "world/checks.h"

enum { FORM_VERSION = 1 };

struct summary {
    struct luggage luggage;
    uint8_t gait, animation_count;
};

static const struct member SUMMARY_MEMBERS[] = {
    [1] = MEMBER(MEMBER_32, struct summary, luggage.momentum.position),
    [2] = MEMBER(MEMBER_32, struct summary, luggage.momentum.climb_m_per_s),
    [3] = MEMBER(MEMBER_BOOL, struct summary, luggage.momentum.is_in_air),
    [4] = MEMBER(MEMBER_32, struct summary, luggage.momentum.controls.flags),
    [5] = MEMBER(MEMBER_32, struct summary, luggage.momentum.controls.rotation),
    [6] = MEMBER(MEMBER_8, struct summary, luggage.momentum.controls.state),
    [7] = MEMBER(MEMBER_BOOL, struct summary, luggage.momentum.controls.run),
    [8] = MEMBER(MEMBER_32, struct summary, luggage.animations.started),
    [9] = MEMBER(MEMBER_8, struct summary, gait),
    [10] = MEMBER(MEMBER_8, struct summary, animation_count),
    [11] = MEMBER(MEMBER_8, struct summary, luggage.seat.prim_id),
    [12] = MEMBER(MEMBER_BOOL, struct summary, luggage.seat.is_on_target),
    [13] = MEMBER(MEMBER_32, struct summary, luggage.seat.position),
    [14] = MEMBER(MEMBER_32, struct summary, luggage.seat.rotation),
    [15] = MEMBER(MEMBER_32, struct summary, luggage.frozen_ms),
    [16] = MEMBER(MEMBER_BOOL, struct summary, luggage.uses_god_powers),
};
static const struct layout SUMMARY = LAYOUT(SUMMARY_MEMBERS);

static const struct member ANIMATION_MEMBERS[] = {
    [1] = MEMBER(MEMBER_8, lludp_animation, id),
    [2] = MEMBER(MEMBER_32, lludp_animation, sequence),
};
static const struct layout ANIMATION = LAYOUT(ANIMATION_MEMBERS);

struct label {
    lludp_uuid item_id;
    bool is_unsaved;
    uint64_t size;
};

static const struct member LABEL_MEMBERS[] = {
    [1] = MEMBER(MEMBER_8, struct label, item_id),
    [2] = MEMBER(MEMBER_BOOL, struct label, is_unsaved),
    [3] = MEMBER(MEMBER_64, struct label, size),
};
static const struct layout LABEL = LAYOUT(LABEL_MEMBERS);

void luggage_encode(struct buffer *out, const struct luggage *luggage)
{
    const struct animations *animations = &luggage->animations;
    buffer_clear(out);
    buffer_append(out, &(uint8_t){FORM_VERSION}, 1);
    record_write(
        out, &SUMMARY,
        &(struct summary){*luggage, (uint8_t)animations->gait, (uint8_t)animations->count});
    for (size_t i = 0; i < animations->count; i++)
        record_write(out, &ANIMATION, &animations->playing[i]);

    struct buffer stored = {0};
    for (size_t i = 0; i < luggage->attachment_count; i++) {
        const struct carried_attachment *worn = &luggage->attachments[i];
        stored_object_encode(&stored, worn->object);
        out->failed |= stored.failed;
        record_write(out, &LABEL,
                     &(struct label){worn->object->item_id, worn->is_unsaved, stored.size});
        buffer_append(out, stored.data, stored.size);
    }
    buffer_free(&stored);
}

static bool read_summary(lludp_reader *in, struct luggage *luggage, struct error *error)
{
    struct summary summary = {0};
    if (lludp_read_u8(in) != FORM_VERSION)
        return error_set(error, "it was packed by another version of Skerry");
    if (!record_read(in, &SUMMARY, &summary, error))
        return false;
    struct carried_seat *seat = &summary.luggage.seat;
    if (summary.animation_count == 0 || summary.animation_count > ANIMATIONS_MAX ||
        summary.gait > GAIT_SIT_ON_GROUND || !rotation_normalise(&seat->rotation) ||
        !vector_is_within(seat->position, -BODY_CEILING_M, BODY_CEILING_M))
        return record_is_damaged(error);
    *luggage = summary.luggage;
    luggage->animations.gait = summary.gait;
    luggage->animations.count = summary.animation_count;
    for (size_t i = 0; i < summary.animation_count; i++) {
        if (!record_read(in, &ANIMATION, &luggage->animations.playing[i], error))
            return false;
    }
    return true;
}

static bool read_attachment(lludp_reader *in, struct carried_attachment *worn, struct error *error)
{
    struct object *object = worn->object;
    struct label label;
    if (!record_read(in, &LABEL, &label, error))
        return false;
    const lludp_bytes stored = lludp_read_bytes(in, (size_t)label.size);
    if (in->failed)
        return record_is_damaged(error);
    if (!stored_object_decode(stored, object, error) || !object_check(object, error))
        return false;
    object->item_id = label.item_id;
    worn->is_unsaved = label.is_unsaved;
    for (size_t i = 0; i < object->prim_count; i++)
        object->prims[i]->local_id = 0;
    return attachment_point_exists(object->attachment_point) || record_is_damaged(error);
}

bool luggage_decode(lludp_bytes stored, lludp_uuid owner_id, struct luggage *luggage,
                    struct error *error)
{
    lludp_reader in = lludp_reader_of(stored);
    *luggage = (struct luggage){0};
    bool is_sound = read_summary(&in, luggage, error);
    while (is_sound && lludp_reader_left(&in) > 0) {
        if (luggage->attachment_count == ATTACHMENTS_MAX)
            return record_is_damaged(error);
        struct object *object = object_create(error);
        if (!object)
            return false;
        object->owner_id = owner_id;
        struct carried_attachment *worn = &luggage->attachments[luggage->attachment_count++];
        worn->object = object;
        is_sound = read_attachment(&in, worn, error);
    }
    return is_sound || error_prefix(error, "cannot read a traveller's luggage");
}

void luggage_free(struct luggage *luggage)
{
    while (luggage->attachment_count > 0)
        object_destroy(luggage->attachments[--luggage->attachment_count].object);
}
