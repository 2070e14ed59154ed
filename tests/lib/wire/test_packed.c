#include "hex.h"
#include "recorded.h"
#include "support/testing.h"

#include <lludp/messages.h>
#include <lludp/packed.h>

#define PLYWOOD "8955674724CB43ED920B47CAED15465F"
#define NULL_ID "00000000000000000000000000000000"
#define ONE "0000803F"
#define NOT_A_NUMBER "0000C07F"
/* From the offsets to the glow. */
#define PLAIN_SECTIONS "0000 00 0000 00 0000 00 00 00 00 00 00"
#define AFTER_TEXTURES "00000000 00" ONE "00" ONE "00" PLAIN_SECTIONS

static lludp_texture_entry entry;
static uint8_t buffer[LLUDP_TEXTURE_ENTRY_MAX + 1];

static lludp_bytes written(const lludp_texture_entry *source, size_t face_count)
{
    lludp_writer writer = lludp_writer_of(buffer, LLUDP_TEXTURE_ENTRY_MAX);
    lludp_write_texture_entry(&writer, source, face_count);
    assert_false(writer.failed);
    return lludp_written(&writer);
}

static bool faces_equal(const lludp_face *a, const lludp_face *b)
{
    return lludp_uuid_equal(a->texture_id, b->texture_id) &&
           memcmp(a->inverted_color, b->inverted_color, sizeof a->inverted_color) == 0 &&
           a->repeats_s == b->repeats_s && a->repeats_t == b->repeats_t &&
           a->offset_s == b->offset_s && a->offset_t == b->offset_t && a->rotation == b->rotation &&
           a->surface == b->surface && a->media == b->media && a->glow == b->glow &&
           lludp_uuid_equal(a->material_id, b->material_id);
}

static void assert_survives_writing(const lludp_texture_entry *source, size_t face_count)
{
    lludp_texture_entry copy;
    assert_int_equal(lludp_texture_entry_parse(written(source, face_count), &copy), LLUDP_OK);
    for (size_t face = 0; face < face_count; face++)
        assert_true(faces_equal(&copy.faces[face], &source->faces[face]));
}

static void a_plain_entry_is_written_as_a_viewer_writes_it(void **state)
{
    (void)state;
    lludp_uuid plywood;
    memcpy(plywood.bytes, hex(PLYWOOD).data, sizeof plywood.bytes);
    lludp_texture_entry_fill(&entry, plywood);
    assert_bytes_equal(written(&entry, 6), hex(PLYWOOD "00" AFTER_TEXTURES "00" NULL_ID));
    entry.faces[8].texture_id = (lludp_uuid){{0}};
    assert_bytes_equal(written(&entry, 9),
                       hex(PLYWOOD "8200" NULL_ID "00" AFTER_TEXTURES "00" NULL_ID));
}

static void the_material_section_and_its_last_zero_are_optional(void **state)
{
    (void)state;
    static const char *const entries[] = {
        PLYWOOD "00" AFTER_TEXTURES,
        PLYWOOD "00" AFTER_TEXTURES "00",
        PLYWOOD "00" AFTER_TEXTURES "00" NULL_ID,
        PLYWOOD "00" AFTER_TEXTURES "00" NULL_ID "00",
    };
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        assert_int_equal(lludp_texture_entry_parse(hex(entries[i]), &entry), LLUDP_OK);
        assert_int_equal(entry.faces[LLUDP_FACES_MAX - 1].texture_id.bytes[0], 0x89);
        assert_true(entry.faces[0].repeats_t == 1);
    }
}

static void later_pairs_win(void **state)
{
    (void)state;
    lludp_bytes bytes = hex(NULL_ID "03" PLYWOOD "02" NULL_ID "00" AFTER_TEXTURES);
    assert_int_equal(lludp_texture_entry_parse(bytes, &entry), LLUDP_OK);
    assert_false(lludp_uuid_is_null(entry.faces[0].texture_id));
    assert_true(lludp_uuid_is_null(entry.faces[1].texture_id));
}

static void broken_texture_entries_are_refused(void **state)
{
    (void)state;
    static const char *const entries[] = {
        "",
        PLYWOOD,
        PLYWOOD "01 8955",
        PLYWOOD "80",
        PLYWOOD "88808080808000" NULL_ID "00" AFTER_TEXTURES,         /* face 45 */
        PLYWOOD "8180808080808080808001" NULL_ID "00" AFTER_TEXTURES, /* face 70 */
        PLYWOOD "00 00000000 00" ONE "04" NOT_A_NUMBER "00" ONE "00" PLAIN_SECTIONS,
        PLYWOOD "00" AFTER_TEXTURES "00 1122",
        PLYWOOD "00" AFTER_TEXTURES "00" NULL_ID "00 11",
    };
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        assert_int_equal(lludp_texture_entry_parse(hex(entries[i]), &entry), LLUDP_MALFORMED);
    assert_int_equal(lludp_texture_entry_parse((lludp_bytes){buffer, sizeof buffer}, &entry),
                     LLUDP_TOO_LARGE);
}

static void any_faces_survive_writing_and_fit_the_limit(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < seed_count(200); seed++) {
        struct dice dice = {seed};
        double repetition = seed % 4 / 3.0;
        for (uint32_t i = 0; i < LLUDP_FACES_MAX; i++) {
            lludp_face *face = &entry.faces[i];
            dice_fill(&dice, face, sizeof *face);
            face->repeats_s = dice_between(&dice, -100, 100);
            face->repeats_t = dice_between(&dice, -100, 100);
            if (i > 0 && dice_chance(&dice, repetition))
                *face = entry.faces[dice_below(&dice, i)];
        }
        assert_survives_writing(&entry, 1 + dice_below(&dice, LLUDP_FACES_MAX));
        assert_survives_writing(&entry, LLUDP_FACES_MAX);
    }
}

static void extra_params_are_walked_in_order(void **state)
{
    (void)state;
    lludp_extra_params params =
        lludp_extra_params_of(hex("02 3000 11000000" PLYWOOD "05 7000 04000000 01000000"));
    lludp_extra_param param;
    assert_true(lludp_extra_params_next(&params, &param));
    assert_true(param.type == LLUDP_EXTRA_SCULPT && param.data.size == 17);
    assert_int_equal(param.data.data[16], 5);
    assert_true(lludp_extra_params_next(&params, &param));
    assert_true(param.type == LLUDP_EXTRA_EXTENDED_MESH && param.data.size == 4);
    assert_false(lludp_extra_params_next(&params, &param));
}

static void extra_params_need_their_sizes_and_finite_numbers(void **state)
{
    (void)state;
    static const struct {
        bool valid;
        const char *field;
    } cases[] = {
        {true, ""},
        {true, "00"},
        {true, "01 1000 10000000 FFFFFFFF" ONE ONE ONE},
        {true, "01 2000 10000000 FFFFFFFF" ONE ONE ONE},
        {true, "01 4000 1C000000" PLYWOOD ONE ONE ONE},
        {true, "01 8000 12000000 01 03" PLYWOOD},
        {true, "01 9000 09000000" ONE ONE "01"},
        {true, "01 3412 01000000 AA"},
        {false, "00 00"},
        {false, "01"},
        {false, "01 3412 FFFFFFFF AA"},
        {false, "01 3000 10000000" PLYWOOD},
        {false, "01 2000 10000000 FFFFFFFF" ONE ONE NOT_A_NUMBER},
        {false, "01 4000 1C000000" PLYWOOD NOT_A_NUMBER ONE ONE},
        {false, "01 8000 12000000 02 03" PLYWOOD},
        {false, "01 8000 12000000 01 2D" PLYWOOD},
        {false, "01 8000 00000000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(lludp_extra_params_are_valid(hex(cases[i].field)), cases[i].valid);

    lludp_extra_param unknown = {0x1234, {buffer, LLUDP_EXTRA_PARAM_MAX}};
    assert_true(lludp_extra_param_is_valid(unknown));
    unknown.data.size++;
    assert_false(lludp_extra_param_is_valid(unknown));
}

static void a_texture_animation_is_sixteen_bytes_with_finite_numbers(void **state)
{
    (void)state;
    assert_true(lludp_texture_anim_is_valid(hex("")));
    assert_true(lludp_texture_anim_is_valid(hex("03 FF 04 04" ONE ONE ONE)));
    assert_false(lludp_texture_anim_is_valid(hex("03 FF 04 04" ONE ONE)));
    assert_false(lludp_texture_anim_is_valid(hex("03 FF 04 04" ONE ONE NOT_A_NUMBER)));
}

static lludp_bytes extended_particles(uint32_t source_size, uint32_t flags, uint32_t particle_size)
{
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_u32(&writer, source_size);
    lludp_write_zeros(&writer, source_size);
    lludp_write_u32(&writer, particle_size);
    lludp_write_u32(&writer, flags);
    lludp_write_zeros(&writer, particle_size - sizeof flags);
    return lludp_written(&writer);
}

static void particle_blocks_are_as_long_as_their_flags_say(void **state)
{
    (void)state;
    assert_true(lludp_particles_are_valid(hex("")));
    assert_true(lludp_particles_are_valid(extended_particles(68, 0, 18)));
    assert_true(lludp_particles_are_valid(extended_particles(68, 0x10000, 20)));
    assert_true(lludp_particles_are_valid(extended_particles(68, 0x30000, 22)));
    assert_false(lludp_particles_are_valid(extended_particles(68, 0x30000, 20)));
    assert_false(lludp_particles_are_valid(extended_particles(69, 0, 18)));

    lludp_bytes block = extended_particles(68, 0, 18);
    for (size_t size = 1; size < 100; size++)
        assert_int_equal(lludp_particles_are_valid((lludp_bytes){block.data, size}),
                         size == LLUDP_LEGACY_PARTICLES_SIZE || size == block.size);
}

struct tally {
    size_t texture_entries;
    size_t meshes;
};

static void check_textures(lludp_bytes field, struct tally *tally)
{
    if (field.size == 0)
        return;
    assert_int_equal(lludp_texture_entry_parse(field, &entry), LLUDP_OK);
    assert_survives_writing(&entry, LLUDP_FACES_MAX);
    tally->texture_entries++;
}

static void check_prim(const lludp_object_update_object_data *prim, struct tally *tally)
{
    check_textures(prim->texture_entry, tally);
    assert_true(lludp_extra_params_are_valid(prim->extra_params));
    assert_true(lludp_texture_anim_is_valid(prim->texture_anim));
    assert_true(lludp_particles_are_valid(prim->ps_block));
    lludp_extra_params params = lludp_extra_params_of(prim->extra_params);
    for (lludp_extra_param param; lludp_extra_params_next(&params, &param);)
        tally->meshes += param.type == LLUDP_EXTRA_SCULPT;
}

/* The recorded prims in this form have no optional part but a parent. */
static void check_compressed_prim(lludp_bytes data, struct tally *tally)
{
    enum { PARTS_OFFSET = 64, HAS_PARENT = 0x20, SHAPE_SIZE = 23 };
    lludp_reader reader = lludp_reader_of(data);
    lludp_read_bytes(&reader, PARTS_OFFSET);
    uint32_t parts = lludp_read_u32(&reader);
    assert_true(parts == 0 || parts == HAS_PARENT);
    lludp_read_bytes(&reader, sizeof(lludp_uuid) + (parts ? sizeof(uint32_t) : 0));

    lludp_extra_params params = lludp_extra_params_of(
        (lludp_bytes){data.data + reader.position, lludp_reader_left(&reader)});
    for (lludp_extra_param param; lludp_extra_params_next(&params, &param);)
        continue;
    lludp_object_update_object_data prim = {.extra_params =
                                                lludp_read_bytes(&reader, params.reader.position)};
    lludp_read_bytes(&reader, SHAPE_SIZE);
    prim.texture_entry = lludp_read_bytes(&reader, lludp_read_u32(&reader));
    assert_true(!reader.failed && lludp_reader_left(&reader) == 0);
    check_prim(&prim, tally);
}

static void check_recorded(const struct recorded *recorded, void *tally)
{
    const lludp_object_update *update = recorded->message;
    const lludp_object_update_compressed *compressed = recorded->message;
    const lludp_object_image *image = recorded->message;
    const lludp_agent_set_appearance *own = recorded->message;
    const lludp_avatar_appearance *other = recorded->message;
    switch (recorded->type->number) {
    case LLUDP_MESSAGE_OBJECT_UPDATE:
        for (size_t i = 0; i < update->object_data_count; i++)
            check_prim(&update->object_data[i], tally);
        break;
    case LLUDP_MESSAGE_OBJECT_UPDATE_COMPRESSED:
        for (size_t i = 0; i < compressed->object_data_count; i++)
            check_compressed_prim(compressed->object_data[i].data, tally);
        break;
    case LLUDP_MESSAGE_OBJECT_IMAGE:
        for (size_t i = 0; i < image->object_data_count; i++)
            check_textures(image->object_data[i].texture_entry, tally);
        break;
    case LLUDP_MESSAGE_AGENT_SET_APPEARANCE:
        check_textures(own->texture_entry, tally);
        break;
    case LLUDP_MESSAGE_AVATAR_APPEARANCE:
        check_textures(other->texture_entry, tally);
        break;
    default:
        break;
    }
}

static void recorded_prims_and_avatars_are_valid(void **state)
{
    (void)state;
    struct tally tally = {0, 0};
    for_each_recorded(check_recorded, &tally);
    assert_int_equal(tally.texture_entries, 166);
    assert_int_equal(tally.meshes, 46);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_entry_is_written_as_a_viewer_writes_it),
        cmocka_unit_test(the_material_section_and_its_last_zero_are_optional),
        cmocka_unit_test(later_pairs_win),
        cmocka_unit_test(broken_texture_entries_are_refused),
        cmocka_unit_test(any_faces_survive_writing_and_fit_the_limit),
        cmocka_unit_test(extra_params_are_walked_in_order),
        cmocka_unit_test(extra_params_need_their_sizes_and_finite_numbers),
        cmocka_unit_test(a_texture_animation_is_sixteen_bytes_with_finite_numbers),
        cmocka_unit_test(particle_blocks_are_as_long_as_their_flags_say),
        cmocka_unit_test(recorded_prims_and_avatars_are_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
