/* Prims, their fields, and how a world takes, finds and numbers them. */
#include "server/world/building.h"

#include <math.h>

#include "base/random.h"

#define LITERAL(text) ((lludp_bytes){(const uint8_t *)(text), sizeof(text) - 1})

static struct error error;

static void assert_refused(struct world *world, struct object *object, const char *words)
{
    const size_t prim_count = world->prim_count;
    assert_false(world_add_object(world, object, &error));
    assert_int_equal(error.kind, ERROR_REFUSED);
    assert_non_null(strstr(error.text, words));
    assert_int_equal(world->prim_count, prim_count);
    object_destroy(object);
}

static void setting_one_text_leaves_the_others(void **state)
{
    struct prim *prim = object_root(add_boxes(*state, 1));
    char expected[PRIM_MEDIA_URL + 1][PRIM_MAX_TEXT_BYTES + 1] = {{0}};
    struct dice dice = {1};
    for (int round = 0; round < 500; round++) {
        const enum prim_field field = dice_below(&dice, PRIM_MEDIA_URL + 1);
        const size_t length = dice_chance(&dice, 0.3) ? 0 : dice_below(&dice, sizeof expected[0]);
        memset(expected[field], 'a' + round % 26, length);
        expected[field][length] = '\0';
        assert_true(prim_set_field(prim, field, bytes_of_text(expected[field]), &error));
        for (enum prim_field other = 0; other <= PRIM_MEDIA_URL; other++)
            assert_string_equal(prim_text(prim, other), expected[other]);
    }
}

static void values_that_viewers_could_not_use_are_refused(void **state)
{
    static const uint8_t long_text[PRIM_MAX_TEXT_BYTES + 1] = {'x'};
    const struct {
        enum prim_field field;
        lludp_bytes value;
    } cases[] = {
        {PRIM_NAME, {long_text, sizeof long_text}},
        {PRIM_NAME, LITERAL("caf\xE9")},
        {PRIM_NAME, LITERAL("a\0b")},
        {PRIM_TEXTURE_ENTRY, LITERAL("short")},
        {PRIM_TEXTURE_ANIM, LITERAL("short")},
        {PRIM_EXTRA_PARAMS, LITERAL("\1\x30\0\x11\0\0\0short")},
        {PRIM_PARTICLES, LITERAL("short")},
        {PRIM_SOUND, LITERAL("sixteen bytes id\0\0\xC0\x7F\0\0\0\0\0")},
        {PRIM_ANIMATIONS, LITERAL("sixteen bytes idno NUL")},
        {PRIM_MATERIAL_OVERRIDES, LITERAL("\1{'mf':r1}],'id':i5\0")},
        {PRIM_MATERIAL_OVERRIDES, LITERAL("\x2D{}\0")},
    };
    struct prim *prim = object_root(add_boxes(*state, 1));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(prim_set_field(prim, cases[i].field, cases[i].value, &error));
        assert_int_equal(error.kind, ERROR_REFUSED);
        assert_int_equal(prim_bytes(prim, cases[i].field).size, 0);
    }
}

static void the_roots_extended_mesh_flag_marks_an_animated_mesh(void **state)
{
    struct object *object = add_boxes(*state, 2);
    const lludp_bytes animated = LITERAL("\1\x70\0\4\0\0\0\1\0\0\0");
    assert_true(prim_set_field(object->prims[1], PRIM_EXTRA_PARAMS, animated, &error));
    assert_false(object_is_animated_mesh(object));
    assert_true(prim_set_field(object->prims[0], PRIM_EXTRA_PARAMS, animated, &error));
    assert_true(object_is_animated_mesh(object));
}

static void no_float_enters_that_is_not_finite(void **state)
{
    static const size_t offsets[] = {
        offsetof(struct prim, position.x), offsetof(struct prim, position.z),
        offsetof(struct prim, rotation.y), offsetof(struct prim, rotation.w),
        offsetof(struct prim, scale.y),    offsetof(struct prim, spin_rad_per_s.z)};
    const float values[] = {NAN, INFINITY, -INFINITY};
    for (size_t i = 0; i < COUNT_OF(offsets) * COUNT_OF(values) * 2; i++) {
        struct object *object = build_boxes(2);
        memcpy((char *)object->prims[i % 2] + offsets[i / 2 % COUNT_OF(offsets)],
               &values[i / 2 / COUNT_OF(offsets)], sizeof(float));
        assert_refused(*state, object, i % 2 ? "prim 2 has a" : "prim 1 has a");
    }
}

static void rotations_become_units(void **state)
{
    struct object *object = build_boxes(4);
    object->prims[0]->rotation = (lludp_quat){0, 0, 0, 0};
    object->prims[1]->rotation = (lludp_quat){3, 0, 0, 4};
    object->prims[2]->rotation = (lludp_quat){3e37F, 0, 0, 4e37F};
    object->prims[3]->rotation = (lludp_quat){3e-30F, 0, 0, 4e-30F};
    assert_true(world_add_object(*state, object, &error));
    assert_true(object->prims[0]->rotation.w == 1);
    for (size_t i = 1; i < 4; i++) {
        assert_float_equal(object->prims[i]->rotation.x, 0.6, 1e-6);
        assert_float_equal(object->prims[i]->rotation.w, 0.8, 1e-6);
    }
}

static void a_root_must_lie_inside_the_region(void **state)
{
    const lludp_vec3 outside[] = {{-0.01F, 5, 5}, {256, 5, 5}, {5, 256, 5}, {5, 5, -101}};
    for (size_t i = 0; i < COUNT_OF(outside); i++) {
        struct object *object = build_boxes(1);
        object_root(object)->position = outside[i];
        assert_refused(*state, object, "outside the region");
    }
    assert_true(world_contains(*state, (lludp_vec3){0, 255.99F, -100}));
}

static void refused_objects_leave_every_other_prim_findable(void **state)
{
    struct world *world = *state;
    struct dice dice = {2};
    for (int round = 0; round < 300; round++) {
        const struct object *kept = add_boxes(world, 1 + dice_below(&dice, 8));
        struct object *clashing = build_boxes(20);
        const lludp_uuid first_id = object_root(clashing)->id;
        clashing->prims[19]->id = object_root(kept)->id;
        assert_refused(world, clashing, "belongs to another prim");
        assert_null(world_find_prim_by_id(world, first_id));
    }
    for (size_t i = 0; i < world->object_count; i++) {
        for (size_t j = 0; j < world->objects[i]->prim_count; j++) {
            const struct prim *prim = world->objects[i]->prims[j];
            assert_ptr_equal(world_find_prim(world, prim->local_id), prim);
            assert_ptr_equal(world_find_prim_by_id(world, prim->id), prim);
        }
    }
    assert_null(world_find_prim(world, 0));
    assert_null(world_find_prim_by_id(world, random_uuid()));
}

static void a_full_region_and_a_full_linkset_take_no_more(void **state)
{
    struct world *world = *state;
    struct object *largest = build_boxes(OBJECT_MAX_PRIMS);
    assert_null(object_add_prim(largest, &error));
    world->prim_count = WORLD_MAX_PRIMS - OBJECT_MAX_PRIMS;
    assert_true(world_add_object(world, largest, &error));
    assert_refused(world, build_boxes(1), "the region is full");
}

static void counters_ask_for_room_early_and_stop_at_their_limit(void **state)
{
    struct world *world = *state;
    world->id_limits = (struct id_counters){1 + WORLD_LOCAL_ID_RANGE, 1 + WORLD_CRC_RANGE};
    struct id_counters limits;
    for (uint32_t id = 1; id <= WORLD_LOCAL_ID_RANGE; id++) {
        assert_int_equal(world_needs_id_limits(world, &limits), id > WORLD_LOCAL_ID_RANGE / 2);
        assert_int_equal(world_draw_local_id(world), id);
    }
    assert_int_equal(world_draw_local_id(world), 0);
    struct object *object = build_boxes(1);
    assert_false(world_add_object(world, object, &error));
    assert_int_equal(error.kind, ERROR_BUSY);

    assert_true(world_needs_id_limits(world, &limits));
    world->id_limits = limits;
    assert_true(world_add_object(world, object, &error));
    assert_int_equal(object_root(object)->local_id, WORLD_LOCAL_ID_RANGE + 1);
}

static void counters_never_wrap(void **state)
{
    struct world *world = *state;
    world->next_ids.crc = world->id_limits.crc = UINT32_MAX - 1;
    struct id_counters limits;
    assert_true(world_needs_id_limits(world, &limits));
    world->id_limits = limits;
    assert_int_equal(world_draw_crc(world), UINT32_MAX - 1);
    assert_int_equal(world_draw_crc(world), 0);
    assert_false(world_needs_id_limits(world, &limits));
}

int main(void)
{
#define TEST(test) cmocka_unit_test_setup_teardown(test, world_set_up, world_tear_down)
    const struct CMUnitTest tests[] = {
        TEST(setting_one_text_leaves_the_others),
        TEST(values_that_viewers_could_not_use_are_refused),
        TEST(the_roots_extended_mesh_flag_marks_an_animated_mesh),
        TEST(no_float_enters_that_is_not_finite),
        TEST(rotations_become_units),
        TEST(a_root_must_lie_inside_the_region),
        TEST(refused_objects_leave_every_other_prim_findable),
        TEST(a_full_region_and_a_full_linkset_take_no_more),
        TEST(counters_ask_for_room_early_and_stop_at_their_limit),
        TEST(counters_never_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
