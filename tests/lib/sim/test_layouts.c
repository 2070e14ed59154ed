/* The model viewer's readers and cache, held against what OpenSimulator sent to a real one. */
#include "lib/sim/picture.h"
#include "lib/wire/recorded.h"

#include <lludp/messages.h>

enum { RECORDED_PRIMS = 30 };

struct census {
    unsigned fulls, avatars, compressed, children, terse, probes;
};

static void assert_plausible(const lludp_motion *motion)
{
    const lludp_quat *turn = &motion->rotation;
    assert_true(fabsf(motion->position.x) < 512 && fabsf(motion->position.y) < 512);
    assert_true(fabsf(motion->velocity.z) < 60);
    assert_float_equal(
        turn->x * turn->x + turn->y * turn->y + turn->z * turn->z + turn->w * turn->w, 1, 0.01F);
}

static void count_description(struct census *census, const struct description *object)
{
    assert_plausible(&object->motion);
    assert_true(object->scale.x > 0 && object->scale.z > 0 && object->scale.z <= 256);
    census->children += object->parent_id != 0;
    if (object->pcode == LLUDP_PCODE_AVATAR) {
        census->avatars++;
        assert_memory_equal(object->name_values.data, "FirstName STRING RW SV ", 23);
    } else if (object->pcode == LLUDP_PCODE_PRIM) {
        assert_true(object->texture_entry.size >= 46);
        assert_int_equal(object->shape.path_curve & 0x0F, 0);
        assert_in_range(object->shape.profile_curve & 0x0F, 0, 5);
    }
}

static void read_recorded(const struct recorded *recorded, void *context)
{
    struct census *census = context;
    lludp_message_number number = recorded->packet.number;
    if (number < LLUDP_MESSAGE_OBJECT_UPDATE || number > LLUDP_MESSAGE_IMPROVED_TERSE_OBJECT_UPDATE)
        return;
    lludp_reader reader = lludp_reader_of(recorded->packet.body);
    for (unsigned count = read_update_header(&reader).count; count--;) {
        if (number == LLUDP_MESSAGE_OBJECT_UPDATE_CACHED) {
            census->probes += read_probe(&reader).local_id != 0;
        } else if (number == LLUDP_MESSAGE_IMPROVED_TERSE_OBJECT_UPDATE) {
            struct terse terse = read_terse(&reader);
            assert_plausible(&terse.motion);
            census->terse++;
        } else {
            bool full = number == LLUDP_MESSAGE_OBJECT_UPDATE;
            struct description object = full ? read_full(&reader) : read_compressed(&reader);
            assert_false(reader.failed);
            count_description(census, &object);
            ++*(full ? &census->fulls : &census->compressed);
        }
    }
    assert_false(reader.failed);
    assert_int_equal(reader.position, reader.size);
}

static void every_recorded_update_is_read_to_its_last_byte(void **state)
{
    (void)state;
    struct census census = {0};
    for_each_recorded(read_recorded, &census);
    assert_true(census.fulls && census.avatars && census.children && census.terse);
    assert_true(census.compressed >= RECORDED_PRIMS && census.probes >= RECORDED_PRIMS);
}

/* Local ids are large in the recordings, so they are folded into the model's range. */
static uint32_t folded(uint32_t local_id)
{
    return local_id ? local_id % (LOCAL_ID_LIMIT - 1) + 1 : 0;
}

struct two_logins {
    struct arena arena;
    struct picture *cold, *warm;
    unsigned misses;
};

static void replay_login(const struct recorded *recorded, void *context)
{
    struct two_logins *logins = context;
    lludp_message_number number = recorded->packet.number;
    bool fills = strcmp(recorded->capture_name, "viewer-login-cold") == 0 &&
                 number == LLUDP_MESSAGE_OBJECT_UPDATE_COMPRESSED;
    bool probes = strcmp(recorded->capture_name, "viewer-login-warm") == 0 &&
                  number == LLUDP_MESSAGE_OBJECT_UPDATE_CACHED;
    if (!fills && !probes)
        return;
    if (probes && !logins->warm->highest_id)
        picture_load_cache(logins->warm, logins->cold);
    lludp_reader reader = lludp_reader_of(arena_copy(&logins->arena, recorded->packet.body));
    for (unsigned count = read_update_header(&reader).count; count--;) {
        if (fills) {
            struct description prim = read_compressed(&reader);
            prim.local_id = folded(prim.local_id);
            prim.parent_id = folded(prim.parent_id);
            picture_take_compressed(logins->cold, &prim, recorded->packet.sequence);
        } else {
            struct probe probe = read_probe(&reader);
            probe.local_id = folded(probe.local_id);
            logins->misses += picture_take_probe(logins->warm, probe) != PROBE_HIT;
        }
    }
}

static unsigned count_shown(struct picture *picture)
{
    unsigned shown = 0;
    picture_draw(picture, NULL, 1);
    for (uint32_t id = 1; id <= picture->highest_id; id++)
        shown += picture->known[id] && picture_shows(picture, id);
    return shown;
}

static void the_cache_of_the_cold_login_answers_every_probe_of_the_warm_one(void **state)
{
    (void)state;
    struct two_logins logins = {.arena = arena_open()};
    logins.cold = arena_take(&logins.arena, sizeof *logins.cold);
    logins.warm = arena_take(&logins.arena, sizeof *logins.warm);
    logins.cold->arena = logins.warm->arena = &logins.arena;
    for_each_recorded(replay_login, &logins);
    assert_int_equal(count_shown(logins.cold), RECORDED_PRIMS);
    assert_int_equal(logins.misses, 0);
    assert_int_equal(count_shown(logins.warm), RECORDED_PRIMS);
    arena_close(logins.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_recorded_update_is_read_to_its_last_byte),
        cmocka_unit_test(the_cache_of_the_cold_login_answers_every_probe_of_the_warm_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
